#!/usr/bin/env bash
# Install the spaCy pipelines that the tests use into the environment of the given Python, from conda-forge.
set -euo pipefail
python=${1:?usage: spacy_models.sh PYTHON}
packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')

wanted=()
for pipeline in en_core_web_sm de_core_news_sm zh_core_web_sm; do
    [ -d "$packages/$pipeline" ] || wanted+=("spacy-model-$pipeline=3.8")
done
if [ ${#wanted[@]} -gt 0 ]; then
    prefix=$(mktemp -d)
    trap 'rm -rf "$prefix"' EXIT
    # With no Python in the prefix the packages land at its top. They are data, and serve any Python.
    micromamba create --quiet --yes --no-deps --prefix "$prefix/env" --channel conda-forge "${wanted[@]}"
    cp -RL "$prefix"/env/*_core_*_sm* "$packages"
fi

# The Chinese pipeline finds its words with pkuseg.
"$python" -c 'import spacy_pkuseg' 2>/dev/null || "$python" -m pip install --quiet spacy-pkuseg
