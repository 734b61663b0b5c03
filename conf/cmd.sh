# shellcheck shell=bash
# How jobs run; see docs/cluster.md. For Slurm, make the next line such as: export cmd="run_slurm.sh --mem 4G"
export cmd="run_local.sh"
# For the steps that run a network. On a cluster without GPUs, take out --gpu 1.
export cuda_cmd="$cmd --gpu 1 --num-threads 4 --mem 12G"
