# The readers that tools/check-reports opens a run's files with. conda-forge's VTK would bring Qt.
name: ensgen-readers
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - h5py>=3.12,<4
      - playwright>=1.50,<2
      - vtk>=9.4,<10
