add_executable(wick-bench arithmetic.cpp main.cpp networks.cpp parallelism.cpp workloads.cpp)
wick_configure(wick-bench)
target_link_libraries(wick-bench PRIVATE wick_example_support wick::openblas)
wick_use_header(wick-bench cblas.h libopenblas-dev)

add_executable(wick-bench-pendulum pendulum_by_hand.cpp)
wick_configure(wick-bench-pendulum)
target_link_libraries(wick-bench-pendulum PRIVATE wick_example_support)
