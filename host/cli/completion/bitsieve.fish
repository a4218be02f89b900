complete -c bitsieve -a '(bitsieve complete -- (commandline -opc)[2..] (commandline -ct))'
