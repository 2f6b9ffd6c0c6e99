#!/bin/sh
# Makes a timeline, a table of events and their clips from one recorder's files.
# As a job array it makes the parts, and as a plain job it joins them:
#
#   parts=$(sbatch --parsable --array=1-32 survey.sbatch RECORDINGS RESULTS [DETECT-FLAG...])
#   sbatch --dependency=afterany:$parts survey.sbatch RECORDINGS RESULTS [PICTURE-FLAG...]
#
# Export TIMEZONE if the recordings name none. Both folders, and spectro on the
# PATH, must be there on every node. To resume after a failure or a time limit,
# submit both again with an array of the same size.
#
#SBATCH --job-name=survey
#SBATCH --cpus-per-task=2
#SBATCH --output=survey-%j.log
set -eu

recordings=${1:?name the folder of recordings}
results=${2:?name the folder for the results}
shift 2
export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-1}"

if [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
	# This fails if a part is missing, and a part's timeline is made after its table.
	spectro timeline "$results"/parts/*.npz -o "$results/timeline.png" "$@"
	cat "$results"/parts/*.txt >"$results/events.txt"
	exit
fi

step=${SLURM_ARRAY_TASK_STEP:-1}
shards=$(((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN) / step + 1))
if [ "$shards" != "$SLURM_ARRAY_TASK_COUNT" ]; then
	echo "an array with uneven gaps would leave recordings out; use one such as --array=1-$SLURM_ARRAY_TASK_COUNT" >&2
	exit 2
fi
shard=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / step + 1))
part=$results/parts/$(printf %05d "$shard")-of-$shards
[ ! -e "$part.npz" ] || exit 0
mkdir -p "$results/parts"

# A bad recording gives a status of 1, but the part is still made from the others.
status=0
spectro detect "$recordings" --shard "$shard/$shards" ${TIMEZONE:+--timezone "$TIMEZONE"} \
	--clips "$results/clips" -o "$part.txt" "$@" || status=$?
[ -e "$part.txt" ] || exit "$status"
spectro timeline "$recordings" --shard "$shard/$shards" ${TIMEZONE:+--timezone "$TIMEZONE"} -o "$part.npz" || status=$?
exit "$status"
