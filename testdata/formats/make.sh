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

$sox source.wav 16.aiff
$ffmpeg -i source.wav -c:a pcm_f32be -metadata title=Tïtle -write_id3v2 1 float-32.aifc
$ffmpeg -i source.wav -f aiff - | cat >pipe-ffmpeg.aiff
$sox source.wav -b 32 -t wav - vol 0.9 | flac -s -f --no-padding -l 32 --lax -b 256 - -o 32.flac
$sox source.wav -b 32 -t raw 32.raw vol 0.9

# Lossy codecs, each with FFmpeg's decoding of it at half its level as 24-bit FLAC.
# The signal has a burst, for short windows, and is loud enough to be decoded beyond full scale.
lossy() {
	name=$1 decoder=$2
	shift 2
	$ffmpeg -i source.wav -af "asetnsamples=50:p=0,volume='if(between(t,0.06,0.09),1.4,0.1)':eval=frame" "$@" -metadata title=Tïtle "$name"
	$ffmpeg $decoder -i "$name" -af volume=0.5 -map_metadata -1 -sample_fmt s32 -metadata_header_padding 0 "$name.flac"
}

lossy mpeg1.mp3 "" -ar 32000 -b:a 96k
lossy mpeg2.mp3 "" -ar 22050 -b:a 32k -ac 1
lossy mpeg25.mp3 "" -q:a 2 -write_xing 0
lossy vorbis.ogg "" -channel_layout 3.0 -page_duration 20000
lossy celt.opus "-c:a libopus -request_sample_fmt flt" -ac 1 -b:a 64k -application lowdelay -page_duration 40000
lossy silk.opus "-c:a libopus -request_sample_fmt flt" -ac 1 -b:a 12k -application voip -page_duration 40000
lossy hybrid.opus "-c:a libopus -request_sample_fmt flt" -ar 48000 -b:a 24k -application voip -frame_duration 40 -page_duration 40000
