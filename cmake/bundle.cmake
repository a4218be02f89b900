# Runs at install time. Copies the shared libraries that `library` needs, and their licences, into
# `folder`. The C and C++ runtimes stay the machine's own.
execute_process(COMMAND ldd ${library} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "=> /[^(]+" needed "${listing}")
list(TRANSFORM needed REPLACE "^=> | $" "")
list(FILTER needed EXCLUDE REGEX "/(ld-|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so)[^/]*$")
foreach(path IN LISTS needed)
  cmake_path(GET path FILENAME name)
  file(REAL_PATH ${path} real)
  file(INSTALL ${real} DESTINATION ${folder} RENAME ${name})

  # Debian names the package of libfoo.so.1 libfoo1.
  string(REPLACE ".so." "" package ${name})
  cmake_path(GET real PARENT_PATH home)
  if(EXISTS ${home}/../../share/doc/${package}/copyright)
    file(INSTALL ${home}/../../share/doc/${package}/copyright DESTINATION ${folder} RENAME ${package}.copyright)
  endif()
endforeach()
