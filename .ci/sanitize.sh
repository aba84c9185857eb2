#!/usr/bin/env bash
# Fuzz under AddressSanitizer and UBSan, then run the threaded tests under ThreadSanitizer.
# PYTHON needs relsvm[test,fuzz]. Builds, corpora and findings go to build/sanitize.
set -euo pipefail

python=${1:?usage: sanitize.sh PYTHON [SECONDS_FOR_EACH_TARGET [TARGET...]]}
python=$("$python" -c 'import sys; print(sys.executable)')
seconds=${2:-10}
targets=("${@:3}")
cd "$(dirname "$0")/.."
root=$PWD
out=$root/build/sanitize
libraries=$("$python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
if [ ${#targets[@]} -eq 0 ]; then
    read -ra targets < <("$python" -c 'from fuzz.targets import TARGETS; print(*TARGETS)')
fi

build() {
    local site=$out/$1 compiler=$2 flags=$3
    rm -rf "$site"
    CXX=$compiler "$python" -m pip install --quiet --no-deps --target "$site" "$root" \
        --config-settings cmake.define.RELSVM_SANITIZE="$flags" \
        --config-settings install.strip=false
    # With -S below, so that an editable install cannot take this build's place.
    export PYTHONPATH=$site:$libraries:$root
}

mkdir -p "$out"
cd "$out"

# Only clang tells libFuzzer which native branches an input reached. atheris's runtime lacks
# the two checks that are turned off.
build address clang++ "-fsanitize=address,undefined,fuzzer-no-link;-fno-sanitize=vptr,function"
for target in "${targets[@]}"; do
    # Python keeps memory until it exits, which would pass for leaks.
    LD_PRELOAD="$libraries/asan_with_fuzzer.so $(clang++ -print-file-name=libstdc++.so)" \
        ASAN_OPTIONS=detect_leaks=0 "$python" -S -m fuzz "$target" "corpus/$target" \
        -seed=1 -max_total_time="$seconds" >"$target.log" 2>&1 || { tail -n 60 "$target.log"; exit 1; }
    echo "$target: $(grep '^Done' "$target.log")"
done
# No input file reaches the tiles, so their tests stand in for a fuzzer.
LD_PRELOAD="$libraries/asan_with_fuzzer.so $(clang++ -print-file-name=libstdc++.so)" \
    ASAN_OPTIONS=detect_leaks=0 "$python" -S -m pytest --quiet --capture=sys -p no:cacheprovider \
    "$root/tests/kernels/test_tiles.py"

build thread g++ -fsanitize=thread
# pyarrow, which scikit-learn imports, starts a thread that the sanitizer loses in a fork.
export JE_ARROW_MALLOC_CONF=background_thread:false
LD_PRELOAD=$(g++ -print-file-name=libtsan.so) TSAN_OPTIONS="halt_on_error=1 die_after_fork=0" \
    OPENBLAS_NUM_THREADS=1 "$python" -S -m pytest --quiet --capture=sys -p no:cacheprovider \
    "$root/tests/compute/test_concurrency.py" "$root/tests/kernels/test_counters.py" \
    "$root/tests/kernels/test_tiles.py" \
    "$root/tests/solvers/test_rounds.py::test_sweeps_reach_the_same_optimum_on_any_number_of_threads"
