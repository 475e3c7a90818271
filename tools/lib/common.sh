# shellcheck shell=bash
# Shared by the scripts in tools/: installs conda environments and builds, all under .ensgen/.
# Everything here prints to standard error only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
home=$root/.ensgen
# conda's compilers do not work from a path with a space.
if [[ $root == *" "* ]]; then home=$HOME/.cache/ensgen/$(cksum <<<"$root" | cut -d' ' -f1); fi
base=${ENSGEN_HOME:-$home}
home=$base
environment=$root/environment.yml
if [[ ${ENSGEN_CUDA:-0} == 1 ]]; then
  environment=$root/environment-cuda.yml
  home=$home/cuda
  export CONDA_OVERRIDE_CUDA=12.9 # A login node has no GPU of its own.
fi
build=$home/build
cmake_options=()
cores=$(env -u OMP_NUM_THREADS nproc)

# Runs a command while no other script of this checkout installs or builds.
exclusively() {
  mkdir -p "$home"
  (
    flock 9 2>/dev/null || true # Some cluster file systems have no locks.
    "$@"
  ) 9>"$home/lock" >&2 </dev/null
}

conda_client() {
  local client
  for client in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    if [[ -n $client ]] && command -v "$client"; then return; fi
  done
  cat >&2 <<'MESSAGE'
ensgen installs its dependencies with micromamba, mamba or conda, and none is on PATH.
micromamba is one file and needs no root:

    "${SHELL}" <(curl -L https://micro.mamba.pm/install.sh)

Then open a new shell and try again. To build against your own libraries, see docs/building.md.
MESSAGE
  return 1
}

refuse_folder() {
  echo "$1 was not made by these scripts, which would replace it. Set ENSGEN_HOME to another folder."
  exit 1
}

# set_own NAME VALUE: sets it, unless it is set, for ensgen alone. A user's solver does not inherit it.
set_own() {
  if [[ -z ${!1:-} ]]; then export "$1=$2" ENSGEN_OWN_VARIABLES=${ENSGEN_OWN_VARIABLES:-}:$1; fi
}

# install_environment NAME FILE: makes $home/NAME match the environment file.
install_environment() {
  local prefix=$home/$1 file=$2 client
  # The stamp holds the prefix too, because an environment does not survive a move.
  local wanted
  wanted=$(echo "$prefix" && cat "$file")
  if [[ -f $prefix/.installed && $(<"$prefix/.installed") == "$wanted" ]]; then return; fi
  client=$(conda_client)
  # Each install starts a log. Without one, the folder is somebody else's.
  if [[ -e $prefix && ! -f $prefix.log && ! -f $prefix/.installed ]]; then refuse_folder "$prefix"; fi
  echo "Installing ${file#"$root"/} into $prefix"
  if [[ $1 == env ]]; then
    if [[ -e $build && ! -f $home/configure.log ]]; then refuse_folder "$build"; fi
    rm -rf "$build"
  fi
  rm -rf "$prefix"
  if ! CONDA_CHANNELS=conda-forge CONDA_CHANNEL_PRIORITY=strict \
    "$client" env create --yes --prefix "$prefix" --file "$file" >"$prefix.log" 2>&1; then
    cat "$prefix.log"
    return 1
  fi
  echo "$wanted" >"$prefix/.installed"
}

build_targets() {
  if [[ ! -f $build/build.ninja ]]; then
    echo "Configuring in $build"
    if ! cmake -S "$root" -B "$build" -G Ninja -DCMAKE_PREFIX_PATH="$home/env" \
      -DCMAKE_C_COMPILER="$home/env/bin/gcc" -DCMAKE_CXX_COMPILER="$home/env/bin/g++" \
      -DCMAKE_CUDA_COMPILER="$home/env/bin/nvcc" -DCMAKE_CUDA_HOST_COMPILER="$home/env/bin/g++" \
      -DCUDA_TOOLKIT_ROOT_DIR="$home/env/targets/x86_64-linux" --no-warn-unused-cli \
      -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
      "${cmake_options[@]}" >"$home/configure.log" 2>&1; then
      cat "$home/configure.log"
      return 1
    fi
  fi
  ninja -C "$build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}" "$@" |
    sed -uE '/^ninja: (Entering|no work)|Re-checking globbed/d'
}

# prepare TARGET...: installs, builds, and puts ensgen and mpirun on PATH.
prepare() {
  exclusively install_environment env "$environment"
  export PATH=$build/bin:$home/env/bin:$PATH
  export ENSGEN_OWN_PATH=$build/bin:$home/env/bin${ENSGEN_OWN_PATH:+:$ENSGEN_OWN_PATH}
  unset MKL_INTERFACE_LAYER
  set_own MKL_INTERFACE_LAYER LP64,GNU
  exclusively build_targets "$@"

  if [[ $EUID -eq 0 ]]; then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
  set_own PRTE_MCA_rmaps_default_mapping_policy :oversubscribe
  # On one node, probing for networks only costs seconds at each start.
  if [[ ${SLURM_JOB_NUM_NODES:-1} -eq 1 ]]; then
    set_own OMPI_MCA_pml ob1
    set_own OMPI_MCA_btl self,sm
    set_own UCX_MEM_EVENTS no
  fi
}
