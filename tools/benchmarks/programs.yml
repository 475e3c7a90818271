# Programs that tools/bench runs. Their libraries do not go with those of the other peers.
name: ensgen-programs
channels:
  - conda-forge
dependencies:
  - dakota
  - gmsh
