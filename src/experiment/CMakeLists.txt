# Two targets, so that commands without a generator do not load LibTorch.
ensgen_library(experiment case.cpp diffusion_case.cpp plan.cpp progress.cpp run_folder.cpp solve.cpp
               tasks.cpp toml_settings.cpp
               PUBLIC ensgen::core ensgen::farm ensgen::fem ensgen::sampling ensgen::statistics
                      ensgen::store
               PRIVATE tomlplusplus::tomlplusplus)
target_compile_definitions(ensgen_experiment PUBLIC ENSGEN_VERSION="${PROJECT_VERSION}")

ensgen_library(study generator_tasks.cpp study.cpp study_errors.cpp study_output.cpp study_work.cpp
               PUBLIC ensgen::experiment PRIVATE ensgen::neural nlohmann_json::nlohmann_json)
