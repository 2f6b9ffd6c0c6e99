#!/bin/sh
# Makes the files in this folder. Run it here.
set -e
sox="sox -R -D"
ffmpeg="ffmpeg -y -v error"

$sox -r 8000 -n -b 16 -c 2 source.wav synth 1201s sine 200-3000 pinknoise vol 0.7

# The same samples in other shapes.
$sox source.wav -B rifx-16.wav
$sox source.wav -b 24 extensible-24.wav
$sox source.wav -e float float-32.wav
$sox source.wav wave64.w64
$ffmpeg -i source.wav -rf64 always rf64.wav
$ffmpeg -i source.wav -c:a pcm_f64le float-64.wav
$ffmpeg -i source.wav -metadata title=Tïtle -metadata artist=Odd -f wav - | cat >pipe-ffmpeg.wav
$ffmpeg -i source.wav -rf64 always -f wav - | cat >pipe-ffmpeg-rf64.wav
$ffmpeg -i source.wav -f w64 - | cat >pipe-ffmpeg.w64
$ffmpeg -i source.wav -f flac - | cat >pipe-ffmpeg.flac
$sox -V1 --ignore-length source.wav -t wav - | cat >pipe-sox.wav
flac -s -f --no-padding -b 192 -T TITLE=Tïtle source.wav -o 16.flac
$sox -r 24000 source.wav -b 24 24-at-24k.flac

# Lossy encodings, each with SoX's decoding of it as 16-bit little-endian integers.
for encoding in a-law mu-law ima-adpcm ms-adpcm; do
	$sox source.wav -e $encoding $encoding.wav
	$sox $encoding.wav -L -e signed -b 16 -t raw $encoding.raw
done
