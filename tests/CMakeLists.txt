find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_library(poise_test_cases OBJECT ${sources} allocations.cpp)
target_include_directories(poise_test_cases PRIVATE
  . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(poise_test_cases PUBLIC GTest::gtest_main)
# The library under test stays optimised; the tests themselves compile in half the time this way.
target_compile_options(poise_test_cases PRIVATE ${POISE_WARNINGS} -O0)

add_executable(poise_tests)
target_link_libraries(poise_tests PRIVATE poise_test_cases poise)
add_executable(poise_sanitized_tests EXCLUDE_FROM_ALL)
target_link_libraries(poise_sanitized_tests PRIVATE poise_test_cases poise_sanitized)
gtest_discover_tests(poise_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

foreach(isa baseline avx2)
  add_test(NAME AllOn_${isa} COMMAND poise_tests)
  set_tests_properties(AllOn_${isa} PROPERTIES ENVIRONMENT POISE_ISA=${isa})
endforeach()

add_test(NAME IncludesPointOneWay COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.cmake)
add_test(NAME TypeNamesAreUnique COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_type_names.cmake)
foreach(isa avx2 avx512)
  if(TARGET poise_kernels_${isa})
    add_test(NAME KernelsShareNoCode_${isa} COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DISA=${isa}
      "-DOBJECTS=$<TARGET_OBJECTS:poise_kernels_${isa}>" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
  endif()
endforeach()
