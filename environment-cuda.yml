# As environment.yml, with a LibTorch for NVIDIA GPUs. The scripts in tools/ take it if ENSGEN_CUDA=1.
name: ensgen-cuda
channels:
  - conda-forge
dependencies:
  - gxx=14 # the newest that this CUDA takes
  - binutils # gxx alone brings no `ar` under that name.
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config=0.29
  - openmpi=5.0
  - petsc=3.26.*=real_*
  - libtorch=2.10.*=cuda129_mkl*
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-libraries-dev
  - cuda-nvtx-dev
  - onednn
  # With BLIS, CHOLMOD is several times slower.
  - libblas=*=*mkl
  - hdf5=2.2.*=mpi_openmpi*
  - fftw=3.3.*=mpi_openmpi*
  - libcholmod=5.3
  - highfive=3.3
  - libboost-devel=1.91
  - gtest=1.18
  - tomlplusplus=3.3
  - nlohmann_json=3.12
  - zlib=1.3
  - libpng=1.6
