#!/usr/bin/env bash
# Store a tiny work directory, with its packs and what they answer, for tests/test_stored.py.
# Run it once for each release, as tests/stored/make.sh VERSION, and never change an earlier release's archive.
set -euo pipefail
version=${1:?give the version of the release}
# shellcheck source=path.sh
. "$(dirname "$0")/../../path.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
PATH=$HEMHAW_ROOT/steps:$PATH corpus=$HEMHAW_ROOT/egs/demo/corpus

mkdir -p data/one data/text answers
cp "$corpus/test/john-test01.opus" one.opus
echo "one one.opus" >data/one/wav.scp
echo "one um you grew fifty apricots in uh april but um we should trim some radishes outside so we fed the beans" \
  >data/one/text
cat >data/text/text <<END
a um you grew fifty apricots in uh april
b but um we should trim some radishes outside
c so we fed the beans
d uh we grew the beans outside
END

compute_ctc.sh --model none data/one exp/ctc
align.sh data/one exp/ctc exp/ali
make_feats.sh data/one data/feats
make_pitch.sh data/one exp/pitch
label_frames.sh data/feats exp/ali exp/frames
train_klt.sh exp/frames exp/klt
train_lda.sh --dim 4 exp/frames exp/lda
train_gmm.sh --components 1 --klt-dims 4 exp/frames exp/klt exp/lda exp/gmm
train_weights.sh --etas 0.1 --checkpoints 2 exp/frames exp/frames exp/gmm exp/weights
pack_wu_yan.sh data/one exp/ali exp/weights exp/models/wu_yan
train_prosody.sh --classifiers j48 --min-leaf 1 exp/ali exp/pitch exp/prosody
score_prosody.sh exp/prosody exp/ali exp/pitch exp/score_prosody
pack_medeiros.sh exp/prosody exp/models/medeiros
train_ngram.sh --order 2 data/text exp/models/ngram
train_rnnlm.sh --pieces 40 --units 4 --epochs 2 --bfloat16 false data/text data/text exp/models/rnnlm
search_lattices.sh --sweep true --lattices 0 data/text exp/models/{ngram,rnnlm} exp/lat
pack_interpolation.sh exp/models/{ngram,rnnlm} exp/lat exp/models/tomalin
train_inserter.sh --encoder "" --layers 1 --window 16 --epochs 1 --bfloat16 false data/text data/text exp/models/inserter
# The real Whisper would make the archive 8 MB.
python - <<END
from transformers import WhisperConfig, WhisperForConditionalGeneration as Whisper
sizes = dict(d_model=64, encoder_layers=1, encoder_attention_heads=1, encoder_ffn_dim=256, decoder_attention_heads=1)
whisper = Whisper(WhisperConfig(decoder_layers=0, init_std=0.1, **sizes))
whisper.model.encoder.conv1.bias.data.normal_(0, 0.1)  # as in a trained model: the exporter would merge equal ones
whisper.save_pretrained("whisper")
END
train_detector.sh --whisper whisper --steps 300 --learning-rate 0.003 data/one exp/ali detector
pack_detector.sh --examples 32 detector data/one exp/ali exp/models/neural
pack_models.sh exp/models/* exp/packs

for pack in wu_yan neural; do hemhaw detect one.opus --model exp/packs/$pack >answers/$pack; done
hemhaw detect one.opus --model exp/packs/medeiros --transcript exp/ali/words.ctm >answers/medeiros
for pack in ngram rnnlm tomalin inserter; do
  echo "We grew some radishes." | hemhaw insert --count 1 --model exp/packs/$pack >answers/$pack
done

find . -name log -prune -exec rm -r {} +
tar -cJf "$HEMHAW_ROOT/tests/stored/$version.tar.xz" one.opus answers data exp
