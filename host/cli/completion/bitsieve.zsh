#compdef bitsieve
compadd -- ${(f)"$(bitsieve complete -- "${(@)words[2,CURRENT]}")"} || _files
