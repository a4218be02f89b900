# shellcheck shell=bash
_bitsieve() {
  mapfile -t COMPREPLY < <(bitsieve complete -- "${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _bitsieve bitsieve
