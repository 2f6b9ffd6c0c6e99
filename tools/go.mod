module github.com/spectro/spectro/tools

go 1.26.8

require (
	github.com/mmcloughlin/avo v0.6.0
	github.com/spectro/spectro v0.0.0
	golang.org/x/tools v0.36.0
)

require (
	golang.org/x/exp v0.0.0-20250620022241-b7579e27df2b
	golang.org/x/mod v0.27.0 // indirect
	golang.org/x/sync v0.22.0 // indirect
)

replace github.com/spectro/spectro => ../

tool golang.org/x/exp/cmd/apidiff
