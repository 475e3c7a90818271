# Everything that builds, runs and tests ensgen. The scripts in tools/ install it under .ensgen/.
name: ensgen
channels:
  - conda-forge
dependencies:
  - gxx=16.2
  - binutils # gxx alone brings no `ar` under that name.
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config=0.29
  - openmpi=5.0
  - petsc=3.26.*=real_*
  - libtorch=2.14.*=cpu_mkl*
  - onednn=3.13
  # With BLIS, CHOLMOD is several times slower.
  - libblas=3.11.*=*mkl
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
