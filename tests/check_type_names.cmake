# Fails if two headers define a type of one name. The compiler sees only one of them at a time, and
# the linker would silently give both the same inline functions.
cmake_minimum_required(VERSION 3.20)

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/src/*.hpp ${ROOT}/include/*.hpp)
foreach(file IN LISTS files)
  file(STRINGS ${ROOT}/${file} lines REGEX "^(class|struct|enum class) [A-Za-z0-9]+( .*)? {")
  string(REGEX MATCHALL "(class|struct) [A-Za-z0-9]+" types "${lines}")
  foreach(type IN LISTS types)
    string(REGEX REPLACE ".* " "" type "${type}")
    if(DEFINED home_of_${type})
      message(SEND_ERROR "${type} is defined in both ${home_of_${type}} and ${file}")
    endif()
    set(home_of_${type} ${file})
  endforeach()
endforeach()
