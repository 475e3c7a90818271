add_executable(report_test report_test.cpp)
target_link_libraries(report_test PRIVATE ensgen::report test_support GTest::gtest_main)
set_target_properties(report_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
ensgen_test(report report_test)
