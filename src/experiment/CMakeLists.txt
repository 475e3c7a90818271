ensgen_library(experiment case.cpp check.cpp command_case.cpp diffusion_case.cpp distance_tasks.cpp domain.cpp
               estimate.cpp estimate_case.cpp estimate_output.cpp estimator.cpp external_case.cpp
               failures.cpp finished_run.cpp fold_tasks.cpp folds.cpp forecast.cpp generate.cpp
               generator_tasks.cpp generators.cpp gpus.cpp inputs_case.cpp memory.cpp model_check.cpp plan.cpp
               problem_case.cpp progress.cpp readiness.cpp residual.cpp residuals.cpp run_folder.cpp
               run_output.cpp runner.cpp saved_model.cpp sensitivity.cpp sensitivity_output.cpp
               snapshots_case.cpp solve.cpp solve_set.cpp statistic_tasks.cpp study.cpp study_errors.cpp
               study_output.cpp study_work.cpp tasks.cpp toml_settings.cpp trial_tasks.cpp tune.cpp
               tune_case.cpp
               PUBLIC ensgen::transport # first, since MKL has functions with FFTW's names
                      ensgen::core ensgen::external ensgen::farm ensgen::fem ensgen::reduced
                      ensgen::sampling ensgen::statistics ensgen::store ensgen::tuning
                      ensgen::neural_options ensgen::report
               PRIVATE Boost::headers nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
                       ${CMAKE_DL_LIBS})
target_compile_definitions(ensgen_experiment PRIVATE
  ENSGEN_VERSION="${PROJECT_VERSION}" ENSGEN_TORCH_VERSION="${Torch_VERSION}"
  ENSGEN_NEURAL_MODULE="$<TARGET_FILE_NAME:ensgen-neural>")
# Apart, so that its program loads neither PETSc nor more of MPI than HDF5 does.
ensgen_library(w1 w1.cpp PRIVATE ensgen::transport ensgen::store nlohmann_json::nlohmann_json)
