#!/usr/bin/env bash
# Filled pauses: detection and insertion, from the download to the tables.
#
# Usage: ./run.sh [options]
#   --corpus NAME      a folder of egs/ (default: demo)
#   --corpus-dir DIR   where the corpus lies, instead of downloading it (or set it in conf/db.sh)
#   --stage N          start at stage N, and run it and the later ones again (default: resume)
#   --stop-stage N     stop after stage N
#   --nj N             parallel jobs (default: one for each core)
#   --work-dir DIR     where data/ and exp/ go (default: egs/<corpus>)
#   --STEP.NAME VALUE  a setting in conf/STEP.conf, such as --train-gmm.components 8
#   --config FILE      any of these, one --name=value a line
#
# The calls below run in the work directory, and each can be pasted into a shell there.
# `stage N TITLE NEEDS...` lists what the stage needs of the corpus, and the stages that it builds on.
# shellcheck disable=SC2046  # what $(...) gives below is the recipe's own words, which have no spaces

# shellcheck source=utils/driver.sh
. "$(dirname "$0")/utils/driver.sh"

if stage 0 "Download"; then
  [ -n "$corpus_dir" ] || steps/download_corpus.sh downloads
fi

if stage 1 "Data preparation"; then
  steps/prepare_data.sh "${corpus_dir:-downloads}" data
fi

if stage 2 "Alignment and labels" audio 1; then
  for set in train dev test; do
    steps/compute_ctc.sh $(has untimed_words || echo --model none) data/$set exp/ctc_$set
    steps/align.sh data/$set exp/ctc_$set exp/ali_$set
  done
fi

if stage 3 "Feature archives" audio 1; then
  for set in train dev test; do
    steps/make_feats.sh data/$set data/${set}_feats
    if has words; then steps/make_pitch.sh data/$set exp/pitch_$set; fi
  done
fi

if stage 4 "Projection" audio 2 3; then
  for set in train dev test; do steps/label_frames.sh data/${set}_feats exp/ali_$set exp/frames_$set; done
  steps/train_klt.sh exp/frames_train exp/klt
  steps/train_lda.sh exp/frames_train exp/lda
fi

if stage 5 "GMM training" audio 4; then
  steps/train_gmm.sh exp/frames_train exp/klt exp/lda exp/gmm
fi

if stage 6 "Discriminative training" audio 5; then
  steps/train_weights.sh exp/frames_{train,dev} exp/gmm exp/gmm_weights
  steps/score_wu_yan.sh exp/frames_{train,dev,test} exp/klt exp/gmm exp/gmm_weights exp/score_wu_yan
  steps/pack_wu_yan.sh data/dev exp/ali_dev exp/gmm_weights exp/models/wu_yan
fi

if stage 7 "Prosodic classification" audio words 2 3; then
  steps/train_prosody.sh exp/ali_train exp/pitch_train exp/prosody
  steps/score_prosody.sh exp/prosody exp/ali_test exp/pitch_test exp/score_prosody
  steps/pack_medeiros.sh exp/prosody exp/models/medeiros
  for set in dev test; do
    steps/recognise.sh data/train_text data/$set exp/asr_$set
    [ ! -f exp/asr_$set/text ] || steps/align.sh --min-agreement 0 exp/{asr,ctc,asr_ali}_$set
  done
  [ ! -f exp/asr_test/text ] ||
    steps/score_recogniser.sh exp/prosody exp/{pitch,ali,asr,asr_ali}_dev exp/{pitch,ali,asr,asr_ali}_test exp/score_recogniser
fi

if stage 8 "Language models" words 1; then
  steps/train_ngram.sh data/train_text exp/models/ngram
  steps/train_rnnlm.sh data/{train,dev}_text exp/models/rnnlm
fi

if stage 9 "Insertion lattices and rescoring" words 8; then
  steps/search_lattices.sh --sweep true data/dev_text exp/models/{ngram,rnnlm} exp/lat_dev
  steps/search_lattices.sh data/test_text exp/models/{ngram,rnnlm} exp/lat_test
  steps/score_tomalin.sh data/{train,dev,test}_text exp/lat_{dev,test} exp/score_tomalin
  steps/pack_interpolation.sh exp/models/{ngram,rnnlm} exp/lat_dev exp/models/tomalin
fi

if stage 10 "Neural detector" audio 2; then
  steps/train_detector.sh data/train exp/ali_train exp/detector
  steps/pack_detector.sh exp/detector data/dev exp/ali_dev exp/models/neural
fi

if stage 11 "Neural inserter" words 8; then
  steps/train_inserter.sh data/{dev,train}_text exp/models/inserter
  mix=(--weight 0.8 --sweep-weights "0.6,0.7,0.8,0.9")
  steps/search_lattices.sh "${mix[@]}" --sweep true data/dev_text exp/models/{ngram,inserter} exp/lat_inserter_dev
  steps/search_lattices.sh "${mix[@]}" data/test_text exp/models/{ngram,inserter} exp/lat_inserter_test
  steps/score_inserter.sh exp/lat_inserter_{dev,test} exp/score_inserter
fi

if stage 12 "Tables, figures and report" 1; then
  if has audio; then steps/score_detectors.sh data/test exp/ali_test $(finished exp/models/*) exp/score_detectors; fi
  steps/make_report.sh --corpus "$corpus" --command "$command" $(finished {data,exp/ali_{train,dev,test},exp/score_*}/results.json) exp
  cat exp/RESULTS.md
fi

if stage 13 "Pack models" 1; then
  steps/pack_models.sh $(finished exp/models/*) exp/packs
fi

finish
