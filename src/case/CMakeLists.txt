ensgen_library(case PUBLIC ensgen::study ensgen::tuning ensgen::external
                    PRIVATE ensgen::fem ensgen::field ensgen::store nlohmann_json::nlohmann_json
                            tomlplusplus::tomlplusplus)
