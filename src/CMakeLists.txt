file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(kernel_sources ${sources})
list(FILTER sources EXCLUDE REGEX "_kernels\\.cpp$")
list(FILTER kernel_sources INCLUDE REGEX "_kernels\\.cpp$")

add_library(poise STATIC ${sources})
add_library(poise::poise ALIAS poise)
target_compile_features(poise PUBLIC cxx_std_20)
target_include_directories(poise
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(poise PRIVATE ${POISE_WARNINGS} -fno-math-errno -fno-trapping-math)
target_include_directories(poise SYSTEM PRIVATE
  $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(poise PRIVATE Eigen=PoiseEigen EIGEN_DONT_PARALLELIZE)
if(POISE_PROXSUITE_DIR)
  set_source_files_properties(geometry/nearest_feasible.cpp PROPERTIES
    COMPILE_DEFINITIONS "POISE_HAS_PROXSUITE;proxsuite=poise_proxsuite"
    COMPILE_OPTIONS "-O2;-isystem;${POISE_PROXSUITE_DIR}")
endif()
if(OpenMP_CXX_FOUND)
  target_link_libraries(poise PRIVATE OpenMP::OpenMP_CXX)
endif()

# Compiles every kernel file for one instruction set; see core/dispatch.hpp. Kernels are always
# optimised: otherwise standard-library helpers stay out of line, and the linker could share the
# AVX2 copy of one with code that must run anywhere.
function(poise_add_kernels isa)
  set(target poise_kernels_${isa})
  add_library(${target} OBJECT ${kernel_sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include .)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_compile_definitions(${target} PRIVATE POISE_ISA=${isa} Eigen=PoiseEigen_${isa} NDEBUG)
  target_compile_options(${target} PRIVATE
    ${POISE_WARNINGS} -O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast ${ARGN})
  target_sources(poise PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

poise_add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  poise_add_kernels(avx2 -mavx2 -mfma)
  target_compile_definitions(poise PRIVATE POISE_HAS_AVX2)
endif()
