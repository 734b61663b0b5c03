#!/usr/bin/env bash
# The data and alignments that the detectors are trained and scored on. Usage: ./detector_data.sh CORPORA
set -euo pipefail
corpora=$1

# These need no CTC model: their utterances are short, timed already, or without words.
align() {
  steps/compute_ctc.sh --model none "$1" "exp/ctc_$2"
  steps/align.sh "$1" "exp/ctc_$2" "exp/ali_$2"
}
# hold_back NAME FOLDER GROUP keeps a fifth of the groups for tests.
hold_back() { steps/prepare_data.sh --corpus sounds --test-share 0.2 --group "$3" "$corpora/$2" "data/$1"; }

# Only the six training interviews with the most transcribed fillers are aligned; the rest are taken as unlabelled.
steps/prepare_data.sh --corpus osce "$corpora/osce" data/osce
utils/subset_data_dir.sh --force --utt-list conf/osce_aligned.list data/osce/train data/osce_aligned
utils/subset_data_dir.sh --force data/osce_aligned 3 data/osce_heard
steps/compute_ctc.sh data/osce_aligned exp/ctc_osce_aligned
steps/align.sh data/osce_aligned exp/ctc_osce_aligned exp/ali_osce_aligned
steps/prepare_data.sh --corpus unlabelled "$corpora/osce" data/osce_audio
cut -d' ' -f1 data/osce/train/utt2spk | grep -vxFf conf/osce_aligned.list >data/osce_rest.list
utils/subset_data_dir.sh --force --utt-list data/osce_rest.list data/osce_audio/train data/osce_rest
align data/osce_rest osce_rest

steps/prepare_data.sh --config ../parlaspeech_hr/conf/prepare_data.conf "$corpora/parlaspeech_hr" data/parlaspeech_hr
steps/prepare_data.sh --corpus custom "$corpora/speechocean762" data/speechocean
for set in {parlaspeech_hr,speechocean}/{train,dev,test}; do align "data/$set" "${set/\//_}"; done
steps/prepare_data.sh --corpus unlabelled "$corpora/multicast_persian" data/persian
steps/prepare_data.sh --corpus unlabelled "$corpora/multicast_more" data/multicast
for set in persian multicast; do align data/$set/train $set; done

steps/prepare_data.sh --corpus ami_excerpts "$corpora/ami" data/ami_excerpts
grep -v _sdm data/ami_excerpts/test/utt2spk >data/ami_close.list
grep _sdm data/ami_excerpts/test/utt2spk >data/ami_distant.list
for set in ami_close ami_distant; do
  utils/subset_data_dir.sh --force --utt-list data/$set.list data/ami_excerpts/test data/$set
  align data/$set $set
done

# The first word of a name is a room's building or a tune, and emogator's number is the person.
for kind in rooms music; do hold_back $kind sounds/$kind '^[^_]*'; done
for kind in ambience events; do hold_back $kind sounds/$kind ''; done
hold_back laughs emogator/amusement '^[0-9]*'
hold_back sighs emogator/relief '^[0-9]*'
for set in train test; do utils/combine_data.sh --force data/noise_$set data/{ambience,events,music}/$set; done
utils/combine_data.sh --force data/vocal_train data/{laughs,sighs}/train
for set in laughs music; do align data/$set/test $set; done

hard=(--rooms-dir data/rooms/test --noise-dir data/noise_test)
for set in osce speechocean; do steps/degrade_data.sh "${hard[@]}" data/$set/test data/${set}_rooms; done
steps/degrade_data.sh --quieter-db 20 data/osce/test data/osce_quiet
