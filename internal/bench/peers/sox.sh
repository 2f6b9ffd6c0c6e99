#!/usr/bin/env bash
# Times spectro beside sox and FFmpeg, and prints the ratios.
#
#	internal/bench/peers/sox.sh [hour] [pipe] [short] [many] [convolve] [resample] [formats]
#
# With no case named it runs the first four, which are beside `sox … -n spectrogram`.
# `convolve` is beside FFmpeg's afir and `resample` beside sox's rate, with float32
# results from both sides. `formats` draws ten minutes of stereo in each format beside
# FFmpeg's showspectrumpic, and times FFmpeg's decoding alone. All need Linux, Python 3 and up to 1.5 GB of disk.
#
#	SPECTRO  the binary to time; built from this checkout if unset
#	DATA     a folder in which the test audio is kept for the next run
#	ROUNDS   runs of each, taken in turns, of which the best counts (3)
#	CPUS     the processors to run on, as taskset takes them (0,1)
set -euo pipefail
export LC_ALL=C

root=$(cd "$(dirname "$0")/../../.." && pwd)
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
data=${DATA:-$out/data}
rounds=${ROUNDS:-3}
cpus=${CPUS:-0,1}
mkdir -p "$data"
if [[ -z ${SPECTRO:-} ]]; then
	SPECTRO=$out/spectro
	go build -C "$root" -o "$SPECTRO" ./cmd/spectro
fi

# The audio is the test speech over pink noise, at 48 kHz in 16 bits, repeated.
# Noise matters: it is what makes a PNG slow to compress.
python3 - "$data" "$root/testdata/speech.wav" <<'PY'
import array, os, random, sys, wave

data, speech = sys.argv[1:]
if not os.path.exists(f"{data}/hour.wav"):
    with wave.open(speech) as f:
        voice, step = array.array("h", f.readframes(f.getnframes())), f.getframerate() / 48000
    random.seed(1)
    ten, low, mid = array.array("h"), 0.0, 0.0
    for i in range(480000):
        white = random.gauss(0, 60)
        low, mid = 0.997 * low + 0.1 * white, 0.9 * mid + 0.4 * white
        ten.append(int(0.5 * voice[int(i * step) % len(voice)] + low + mid + white))
    for name, samples, repeats in [("five", ten[:240000], 1), ("ten", ten, 1), ("hour", ten, 360)]:
        with wave.open(f"{data}/{name}.wav", "wb") as f:
            f.setparams((1, 2, 48000, 0, "NONE", ""))
            for _ in range(repeats):
                f.writeframes(samples.tobytes())
PY

# piped HOURS writes that many hours, under the header of a WAV of unknown length.
piped() {
	head -c 40 "$data/hour.wav" | { printf 'RIFF\xff\xff\xff\xff'; tail -c 32; }
	printf '\xff\xff\xff\xff'
	for ((i = 0; i < $1; i++)); do { head -c 44 >/dev/null; cat; } <"$data/hour.wav"; done
}

# timed NAME COMMAND... appends a line of seconds, peak megabytes and processor seconds to NAME's record.
timed() {
	python3 -S -c '
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime, file=open(sys.argv[1], "a"))
sys.exit(status != 0)' "$out/$1.record" "${@:2}"
}
seconds() { sort -g "$out/$1.record" | awk 'NR == 1 { printf "%.4f", $1 }'; }
# Processor seconds far below twice the seconds are the sign of a busy machine.
processor() { sort -g "$out/$1.record" | awk 'NR == 1 { printf "%.3g", $3 }'; }
took() { echo "$(seconds "$1") s (processor $(processor "$1") s, $(megabytes "$1") MB)"; }
megabytes() { sort -grk2 "$out/$1.record" | awk 'NR == 1 { printf "%.0f", $2 }'; }
ratio() { awk "BEGIN { printf \"%.2f\", $(seconds "$1") / $(seconds "$2") }"; }

one() { # NAME FILE
	timed "$1" "$SPECTRO" "$2" -o "$out/ours.png"
	timed "sox-$1" sox "$2" -n spectrogram -o "$out/sox.png"
}

hour() {
	for ((r = 0; r < rounds; r++)); do one hour "$data/hour.wav"; done
	echo "one hour: $(took hour); sox $(took sox-hour): $(ratio sox-hour hour)× as fast (target 8×, within 100 MB)"
}

pipe() {
	for ((r = 0; r < rounds; r++)); do
		timed file "$SPECTRO" "$data/hour.wav" -o "$out/ours.png"
		piped 1 | timed pipe1 "$SPECTRO" - -o "$out/ours.png"
		piped 10 | timed pipe10 "$SPECTRO" - -o "$out/ours.png"
	done
	echo "ten hours through a pipe: $(took pipe10): $(ratio pipe10 pipe1)× one hour through a pipe" \
		"at $(took pipe1), $(ratio pipe10 file)× one from a file at $(took file) (target at most 11×, the same memory)"
}

short() {
	for ((r = 0; r < 10 * rounds; r++)); do one five "$data/five.wav"; done
	echo "five seconds: $(took five); sox $(took sox-five): $(ratio five sox-five)× sox's time (target at most 3×)"
}

many() {
	mkdir -p "$data/many"
	for i in $(seq -w 1000); do [[ -e $data/many/$i.wav ]] || cp "$data/ten.wav" "$data/many/$i.wav"; done
	for ((r = 0; r < rounds; r++)); do
		rm -rf "$out/many" && mkdir -p "$out/many/sox"
		timed many "$SPECTRO" "$data/many" --out-dir "$out/many/ours"
		seq -w 1000 | timed sox-many xargs -P2 -I{} sox "$data/many/{}.wav" -n spectrogram -o "$out/many/sox/{}.png"
	done
	echo "1,000 ten-second files: $(took many); sox under xargs -P2 $(took sox-many): $(ratio sox-many many)× as fast (target above 1×)"
}

convolve() {
	sox "$data/ten.wav" "$out/signal.wav" repeat 59
	sox -R -n -r 48000 -e float -b 32 "$out/room.wav" synth 2 whitenoise fade l 0 2 2 vol 0.05
	for ((r = 0; r < rounds; r++)); do
		timed convolve "$SPECTRO" convolve "$out/signal.wav" "$out/room.wav" -o "$out/result.wav"
		rm "$out/result.wav"
		timed afir ffmpeg -nostdin -v error -i "$out/signal.wav" -i "$out/room.wav" -lavfi afir=gtype=none -c:a pcm_f32le "$out/result.wav"
		rm "$out/result.wav"
	done
	piped 1 | timed convolve-hour "$SPECTRO" convolve - "$out/room.wav" -o /dev/null
	echo "ten minutes with a 2 s response: $(took convolve); afir $(took afir): $(ratio afir convolve)× as fast;" \
		"one hour takes $(megabytes convolve-hour) MB (target 2×, within 150 MB)"
}

resample() {
	for ((r = 0; r < rounds; r++)); do
		timed resample "$SPECTRO" resample "$data/hour.wav" --rate 16k -o "$out/result.wav"
		rm "$out/result.wav"
		timed sox-rate sox "$data/hour.wav" -e float -b 32 "$out/result.wav" rate 16k
		rm "$out/result.wav"
	done
	echo "one hour from 48 to 16 kHz: $(took resample); sox $(took sox-rate): $(ratio sox-rate resample)× as fast (target 2×)"
}

formats() {
	local file format
	[[ -e $data/stereo.wav ]] || sox -M "$data/ten.wav" "|sox $data/ten.wav -p reverse" -b 16 "$data/stereo.wav" remix 1 1,2 repeat 59
	for format in wav aiff flac mp3 ogg opus m4a; do
		file=$data/stereo.$format
		[[ -e $file ]] || ffmpeg -nostdin -v error -i "$data/stereo.wav" "$file"
		for ((r = 0; r < rounds; r++)); do
			timed "$format" "$SPECTRO" "$file" -o "$out/ours.png"
			timed "picture-$format" ffmpeg -nostdin -v error -y -i "$file" -lavfi showspectrumpic=s=1024x512:mode=separate "$out/ffmpeg.png"
			timed "decode-$format" ffmpeg -nostdin -v error -threads 1 -i "$file" -f null -
		done
		echo "$format: $(took "$format"); FFmpeg's picture $(took "picture-$format"); its decoding alone $(took "decode-$format")"
	done
}

(($#)) || set -- hour pipe short many
for name; do
	case $name in
	hour | pipe | short | many | convolve | resample | formats) (taskset -pc "$cpus" $BASHPID >/dev/null; "$name") ;;
	*) echo "sox.sh: unknown case $name; want hour, pipe, short, many, convolve, resample or formats" >&2 && exit 2 ;;
	esac
done
