"""One module for each script in steps/, with a function run(step, *inputs).

What the runner must know of a step without importing it stands here.
"""

# These do their heavy work in one process, so on a cluster the whole step is one job.
ONE_JOB_STEPS = {
    "label_frames", "label_with_teacher", "pack_detector", "pack_large", "pack_wu_yan", "score_wu_yan",
    "train_detector", "train_inserter", "train_large_head", "train_ngram", "train_rnnlm",
}  # fmt: skip
# The jobs of these go through $cuda_cmd.
GPU_STEPS = {
    "compute_ctc", "encode_examples", "label_with_detector", "label_with_teacher", "pack_large", "train_detector",
    "train_inserter", "train_large_head", "train_rnnlm",
}  # fmt: skip
# These are slow and read no transcript, so correcting one must not run them again.
AUDIO_ONLY_STEPS = {"compute_ctc"}
