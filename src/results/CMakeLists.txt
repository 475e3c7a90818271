# Apart, so that the programs for reports and distances load no solver.
ensgen_library(layout layout.cpp PUBLIC ensgen::store)
ensgen_library(results PUBLIC ensgen::case ensgen::layout nlohmann_json::nlohmann_json
                       PRIVATE ensgen::farm ensgen::fem)
target_compile_definitions(ensgen_results PRIVATE ENSGEN_VERSION="${PROJECT_VERSION}"
                                                  ENSGEN_TORCH_VERSION="${Torch_VERSION}")
