# Built only on request. The peer, Eigen, gets the best instructions of the machine at hand.
add_executable(bench_potentials EXCLUDE_FROM_ALL potentials.cpp)
target_link_libraries(bench_potentials PRIVATE poise Eigen3::Eigen)
target_compile_options(bench_potentials PRIVATE ${POISE_WARNINGS} -march=native)

add_executable(bench_overview EXCLUDE_FROM_ALL overview.cpp)
target_link_libraries(bench_overview PRIVATE poise)
target_compile_options(bench_overview PRIVATE ${POISE_WARNINGS})
