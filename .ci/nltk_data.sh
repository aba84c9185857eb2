#!/usr/bin/env bash
# Put WordNet and the parser's model in DEST, from conda-forge's nltk_data, for NLTK_DATA=DEST.
set -euo pipefail

dest=${1:?usage: nltk_data.sh DEST}
parts=(corpora/wordnet corpora/wordnet_ic models/bllip_wsj_no_aux)

missing=()
for part in "${parts[@]}"; do
    [ -d "$dest/$part" ] || missing+=("$part")
done
[ ${#missing[@]} -gt 0 ] || exit 0

# NLTK refuses group-writable data, which the package's own files are.
umask 077
mkdir -p "$dest"
scratch=$(mktemp -d "$dest/.unpacking.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
micromamba create --yes --quiet --no-deps --prefix "$scratch/conda" --channel conda-forge nltk_data

for part in "${missing[@]}"; do
    # Renamed into place, so that an interrupted run leaves no half part.
    cp -RL "$scratch/conda/lib/nltk_data/$part" "$scratch/part"
    chmod -R go-rwx "$scratch/part"
    mkdir -p "$dest/$(dirname "$part")"
    mv "$scratch/part" "$dest/$part"
done
