module github.com/spectro/spectro/tools

go 1.26.8

require (
	github.com/spectro/spectro v0.0.0
	golang.org/x/arch v0.26.0
	golang.org/x/tools v0.36.0
)

require (
	golang.org/x/exp v0.0.0-20250620022241-b7579e27df2b // indirect
	golang.org/x/mod v0.27.0 // indirect
	golang.org/x/sync v0.22.0 // indirect
	golang.org/x/tools/go/packages/packagestest v0.1.1-deprecated // indirect
)

replace github.com/spectro/spectro => ../

tool golang.org/x/exp/cmd/apidiff
