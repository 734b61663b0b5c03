#!/usr/bin/env bash
# Rebuild the shipped models from their corpora, and score them. The inserter wants a GPU; see the model cards.
#
# Usage: ./run.sh CORPORA, a folder that holds osce, ami, swda, earnings21, multicast_persian, multicast_more,
# speechocean762, parlaspeech_hr, emogator and sounds. Like the recipe, this resumes where it stopped.
set -euo pipefail
[ -d "${1:-}" ] || { sed -n '2,5s/^# *//p' "$0" >&2 && exit 1; }
corpora=$(cd "$1" && pwd)
cd "$(dirname "$0")"
../../utils/setup.sh
# shellcheck source=path.sh
. ../../path.sh
ln -sfn ../../steps steps
ln -sfn ../../utils utils
HEMHAW_NJ=$(getconf _NPROCESSORS_ONLN)
export HEMHAW_NJ

./detector.sh "$corpora"
./inserter.sh "$corpora"
steps/make_report.sh exp/score_*/results.json exp
steps/pack_models.sh exp/models/detector exp/inserter exp/packs
mkdir -p exp/packs/large
cp exp/models/large/{head.npz,pack.json} exp/packs/large # without a small network of its own, it uses the shipped one
echo "The models are exp/packs/*; to ship them, copy them over those in local/hemhaw/models/." >&2
