#!/usr/bin/env bash
# Train a first detector from whisper-tiny and the transcripts of osce, into exp/first. The others are built on it.
# detector.sh calls this where the weights of 0.1.0, which were made so, are not at hand.
# Usage: ./first_detector.sh CORPORA
set -euo pipefail

../osce/run.sh --corpus-dir "$1/osce" --stop-stage 2
steps/label_with_teacher.sh ../osce/{data/train,exp/ali_train} \
  data/persian/train exp/ali_persian data/speechocean/train exp/ali_speechocean_train exp/taught
english=(../osce/data/train exp/taught/ali_train data/speechocean/train exp/taught/ali_speechocean_train)
# A second teacher has heard Persian fillers, and finds more. In English it would only drift from the transcripts.
steps/label_with_teacher.sh --seed 1 "${english[@]}" data/persian/train exp/taught/ali_persian exp/taught_again
steps/train_detector.sh --start-from "" --whisper openai/whisper-tiny --steps 1600 --batch 16 --learning-rate 0.00015 \
  "${english[@]}" data/persian/train exp/taught_again/ali_persian exp/first_network
steps/pack_detector.sh exp/first_network ../osce/{data/dev,exp/ali_dev} data/speechocean/dev exp/ali_speechocean_dev \
  exp/first
