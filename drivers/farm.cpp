#include "ensgen.hpp"

int main(int argc, char** argv) { return ensgen::run(argc, argv); }
