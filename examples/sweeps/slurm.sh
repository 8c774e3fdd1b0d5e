#!/usr/bin/env bash
# Runs a sweep as a Slurm job array, and merges its shards in a job that waits for them all.
#
#   slurm.sh SWEEP.toml SHARDS FOLDER [SBATCH OPTION...]
#
# The results go to FOLDER, with the shards and logs in FOLDER/shards. All nodes must see it, the sweep and motenet
# (or the program that $MOTENET names). After a time limit or a failed node, the same command resumes.
set -euo pipefail

if (($# < 3)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SWEEP.toml SHARDS FOLDER [SBATCH OPTION...]" >&2
  exit 2
fi
export SWEEP=$1 SHARDS=$2 FOLDER=$3
shift 3
MOTENET=$(command -v "${MOTENET:-motenet}") || {
  echo "motenet is not on the PATH: install it, or set MOTENET" >&2
  exit 2
}
export MOTENET
mkdir -p "$FOLDER/shards"

shards=$(sbatch --parsable --export=ALL --job-name=motenet --array="1-$SHARDS" \
  --output="$FOLDER/shards/%a.log" "$@" <<'JOB'
#!/usr/bin/env bash
limits=(--threads "${SLURM_CPUS_PER_TASK:-1}")
if ((${SLURM_MEM_PER_NODE:-0} > 0)); then
  limits+=(--memory "${SLURM_MEM_PER_NODE}MiB")
elif ((${SLURM_MEM_PER_CPU:-0} > 0)); then
  limits+=(--memory "$((SLURM_MEM_PER_CPU * ${SLURM_CPUS_PER_TASK:-1}))MiB")
fi
"$MOTENET" compare "$SWEEP" --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" "${limits[@]}" \
  --out "$FOLDER/shards/$SLURM_ARRAY_TASK_ID-of-$SHARDS"
# Status 1 means that some run's verdict is not ok. That is a result, and must not stop the merge.
(($? <= 1))
JOB
)

sbatch --export=ALL --job-name=motenet-merge --dependency="afterok:${shards%%;*}" --kill-on-invalid-dep=yes \
  --output="$FOLDER/shards/merge.log" "$@" <<'JOB'
#!/usr/bin/env bash
"$MOTENET" merge "$FOLDER"/shards/*-of-"$SHARDS" --out "$FOLDER"
JOB
