# The peers that tools/bench measures against, kept apart from the product's environment.
name: ensgen-peers
channels:
  - conda-forge
dependencies:
  - fenics-dolfinx=0.11
  - petsc=*=real_*
  - c-compiler
  - pytorch=2.14.*=cpu_mkl*
  - libblas=3.11.*=*mkl
  - pot
  - optuna
  - scipy
  - h5py
  - time
  - pip
  - pip:
      - meshio
      - pymor
      - umbridge
      - openturns # conda-forge's build does not go with this MKL.
