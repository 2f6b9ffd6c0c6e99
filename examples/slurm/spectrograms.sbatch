#!/bin/sh
# Draws a spectrogram of every recording in a folder, as a Slurm job array:
#
#   sbatch --array=1-32 spectrograms.sbatch RECORDINGS PICTURES [FLAG...]
#
# Each task takes one shard of the files. Both folders, and spectro on the PATH,
# must be there on every node. To resume after a failure or a time limit, submit
# it again, with an array of any size. Add --gpus=1 to offer a GPU.
#
#SBATCH --job-name=spectro
#SBATCH --array=1-8
#SBATCH --cpus-per-task=2
#SBATCH --output=spectro-%A-%a.log
set -eu

recordings=${1:?name the folder of recordings}
pictures=${2:?name the folder for the pictures}
shift 2

# The tasks must be evenly spaced, as in 1-32 or 1-7:2, for each to know its place among them.
step=${SLURM_ARRAY_TASK_STEP:-1}
shards=$(((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN) / step + 1))
if [ "$shards" != "$SLURM_ARRAY_TASK_COUNT" ]; then
	echo "an array with uneven gaps would leave recordings out; use one such as --array=1-$SLURM_ARRAY_TASK_COUNT" >&2
	exit 2
fi
shard=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / step + 1))

export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-1}"
exec spectro "$recordings" --out-dir "$pictures" --skip-existing --shard "$shard/$shards" "$@"
