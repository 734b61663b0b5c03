#!/usr/bin/env bash
# The detector's half of run.sh, which calls it. Usage: ./detector.sh CORPORA
set -euo pipefail
corpora=$1

# None of these needs a CTC model: their utterances are short, timed already, or without words.
align() {
  steps/compute_ctc.sh --model none "$1" "exp/ctc_$2"
  steps/align.sh "$1" "exp/ctc_$2" "exp/ali_$2"
}

../osce/run.sh --corpus-dir "$corpora/osce" --stop-stage 2
steps/prepare_data.sh --corpus unlabelled "$corpora/multicast_persian" data/persian
steps/prepare_data.sh --corpus custom "$corpora/speechocean762" data/speechocean
align data/persian/train persian_train
for set in train dev test; do align data/speechocean/$set speechocean_$set; done

steps/label_with_teacher.sh ../osce/{data/train,exp/ali_train} \
  data/persian/train exp/ali_persian_train data/speechocean/train exp/ali_speechocean_train exp/taught
english=(../osce/data/train exp/taught/ali_train data/speechocean/train exp/taught/ali_speechocean_train)
# A second teacher has heard Persian fillers, and finds more. In English it would only drift from the transcripts.
steps/label_with_teacher.sh --seed 1 "${english[@]}" data/persian/train exp/taught/ali_persian_train exp/taught_again
# Without --start-from "", shipping the result would make it out of date.
steps/train_detector.sh --start-from "" --whisper openai/whisper-tiny --steps 1600 --batch 16 --learning-rate 0.00015 \
  "${english[@]}" data/persian/train exp/taught_again/ali_persian_train exp/detector
steps/pack_detector.sh exp/detector ../osce/{data/dev,exp/ali_dev} data/speechocean/dev exp/ali_speechocean_dev \
  exp/models/detector

# score NAME TITLE PROTOCOLS DATA ALIGNMENTS
score() { steps/score_detectors.sh --also "" --title "$2" --protocols "$3" "$4" "$5" exp/models/detector "exp/score_$1"; }

../parlaspeech_hr/run.sh --corpus-dir "$corpora/parlaspeech_hr" --stop-stage 1
utils/combine_data.sh --force data/parlaspeech_hr ../parlaspeech_hr/data/{train,dev,test}
align data/parlaspeech_hr parlaspeech_hr
steps/prepare_data.sh --corpus ami_excerpts "$corpora/ami" data/ami_excerpts
grep -v _sdm data/ami_excerpts/test/utt2spk >data/ami_close.list
grep _sdm data/ami_excerpts/test/utt2spk >data/ami_distant.list
for set in ami_close ami_distant; do
  utils/subset_data_dir.sh --force --utt-list data/$set.list data/ami_excerpts/test data/$set
  align data/$set $set
done
score 1_osce "osce test" gap,collar ../osce/data/test ../osce/conf/labels_test
score 2_ami_close "AMI excerpts, close microphones" overlap data/ami_close exp/ali_ami_close
score 3_ami_distant "AMI excerpts, distant microphone" overlap data/ami_distant exp/ali_ami_distant
score 4_parlaspeech_hr "parlaspeech_hr, all 400 clips" overlap,collar data/parlaspeech_hr exp/ali_parlaspeech_hr
score 5_speechocean "speechocean762 test" overlap data/speechocean/test exp/ali_speechocean_test
