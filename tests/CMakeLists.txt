find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(poise_tests ${sources} allocations.cpp)
target_include_directories(poise_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(poise_tests PRIVATE poise GTest::gtest_main)
# The library under test stays optimised; the tests themselves compile in half the time this way.
target_compile_options(poise_tests PRIVATE ${POISE_WARNINGS} -O0)
gtest_discover_tests(poise_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_test(NAME OnBaselineInstructions COMMAND poise_tests)
set_tests_properties(OnBaselineInstructions PROPERTIES ENVIRONMENT POISE_ISA=baseline)

add_test(NAME IncludesPointOneWay COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.cmake)
if(TARGET poise_kernels_avx2)
  add_test(NAME Avx2KernelsShareNoCode COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
    "-DOBJECTS=$<TARGET_OBJECTS:poise_kernels_avx2>" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
endif()
