# Builds as part of poise, or on its own against an installed copy:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
project(poise_examples LANGUAGES CXX)
if(NOT TARGET poise::poise)
  find_package(poise REQUIRED)
  enable_testing()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE poise::poise)
  add_test(NAME example_${name} COMMAND ${name})
endforeach()
