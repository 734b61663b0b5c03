#!/usr/bin/env bash
# The detectors' half of run.sh, which calls it. Usage: ./detector.sh CORPORA
set -euo pipefail
./detector_data.sh "$1"
sounds=(--noise-dir data/noise_train --vocal-dir data/vocal_train --rooms-dir data/rooms/train)
english_dev=(data/osce/dev ../osce/conf/labels_dev)
read_dev=(data/speechocean/dev exp/ali_speechocean_dev)
dev=("${english_dev[@]}" data/parlaspeech_hr/dev exp/ali_parlaspeech_hr_dev "${read_dev[@]}")

# The first detector is that of 0.1.0. It labels the English sound that the transcripts don't explain.
released=ad4764a:local/hemhaw/models/detector
if git cat-file -e $released 2>/dev/null; then
  mkdir -p exp/first
  git -C ../.. archive $released | tar -x -C exp/first
else
  ./first_detector.sh "$1"
fi
for set in osce_aligned osce_rest; do
  steps/label_with_detector.sh --model exp/first data/$set exp/ali_$set exp/first_$set
done
steps/label_with_detector.sh --model exp/first data/speechocean/train exp/ali_speechocean_train exp/first_speechocean
read=(data/speechocean/train exp/first_speechocean)
english=(data/osce_aligned exp/first_osce_aligned data/osce_rest exp/first_osce_rest "${read[@]}")
croatian=(data/parlaspeech_hr/train exp/ali_parlaspeech_hr_train)

# The large detector's head.
steps/encode_examples.sh --small exp/first "${sounds[@]}" --edited 400 "${croatian[@]}" exp/examples_croatian
steps/encode_examples.sh --small exp/first data/osce_heard exp/first_osce_aligned "${read[@]}" exp/examples_english
steps/encode_examples.sh --small exp/first "${sounds[@]}" --recorded false --edited 640 "${english[@]}" \
  exp/examples_english_edited
steps/train_large_head.sh exp/examples_{croatian,english,english_edited} exp/large_head

# Mixed with the first detector, it is the teacher that labels the other languages.
steps/pack_large.sh --small exp/first --large-share 0.75 "${sounds[@]}" exp/large_head "${dev[@]}" exp/teacher
for set in persian multicast; do
  steps/label_with_detector.sh --model exp/teacher data/$set/train exp/ali_$set exp/taught_$set
done

# The shipped detector learns from all of these, and then takes the first one's place beside the head.
steps/train_detector.sh --start-from exp/first --types uh,um --steps 1100 --batch 8 --held-share 0.2 \
  "${sounds[@]}" "${english[@]}" "${croatian[@]}" \
  data/persian/train exp/taught_persian data/multicast/train exp/taught_multicast exp/detector
steps/pack_detector.sh --examples 1024 --held-share 0 "${sounds[@]}" exp/detector "${dev[@]}" exp/models/detector
steps/pack_large.sh --small exp/models/detector "${sounds[@]}" exp/large_head "${dev[@]}" exp/models/large

# To show what an unseen language can expect: no Croatian in the head, in the small detector or in dev.
steps/train_large_head.sh exp/examples_{english,english_edited} exp/english_head
steps/pack_large.sh --small exp/first --examples 128 "${sounds[@]}" exp/english_head "${english_dev[@]}" "${read_dev[@]}" \
  exp/without_croatian

# score NAME TITLE PROTOCOLS DATA ALIGNMENTS [PACK...] scores the small detectors, and those packs.
score() {
  steps/score_detectors.sh --also "" --title "$2" --protocols "$3" "$4" "$5" exp/first exp/models/detector "${@:6}" \
    "exp/score_$1"
}
large=exp/models/large
score 0_osce "osce test" gap,collar data/osce/test ../osce/conf/labels_test $large
score 1_ami_close "AMI excerpts, close microphones" overlap data/ami_close exp/ali_ami_close $large
score 2_ami_distant "AMI excerpts, distant microphone" overlap data/ami_distant exp/ali_ami_distant $large
score 3_parlaspeech_hr "parlaspeech_hr, test sittings" overlap,collar data/parlaspeech_hr/test \
  exp/ali_parlaspeech_hr_test $large exp/without_croatian
score 4_speechocean "speechocean762 test" overlap data/speechocean/test exp/ali_speechocean_test $large
score 5_speechocean_rooms "speechocean762 test, in held-back rooms with noise" overlap data/speechocean_rooms \
  exp/ali_speechocean_test $large
score 6_laughs "Held-back laughs" overlap data/laughs/test exp/ali_laughs $large
score 7_music "Held-back music" overlap data/music/test exp/ali_music $large
score 8_osce_quiet "osce test, every other turn 20 dB quieter" gap data/osce_quiet ../osce/conf/labels_test
score 9_osce_rooms "osce test, in held-back rooms with noise" gap data/osce_rooms ../osce/conf/labels_test
