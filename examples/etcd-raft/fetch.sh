#!/bin/sh
# Unpacks etcd's raft package and what it imports from Debian 12's packages into $GAINSAY_VENDOR, as one Go module.
set -eu
mkdir -p apt/lists/partial
touch apt/status
private_apt() {
    apt-get -q -o Dir::State="$PWD/apt" -o Dir::State::status="$PWD/apt/status" -o Dir::Cache="$PWD/apt" \
        -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none -o Acquire::GzipIndexes=false "$@"
}
private_apt update
private_apt download golang-etcd-server-dev golang-github-gogo-protobuf-dev golang-github-golang-protobuf-1-3-dev
for package in *.deb; do
    dpkg-deb --extract "$package" unpacked
done
source=$PWD/unpacked/usr/share/gocode/src
cd "$GAINSAY_VENDOR"

# The data-driven tests need a further library.
cp -R "$source/go.etcd.io/etcd/raft" .
rm -rf raft/rafttest raft/testdata raft/interaction_test.go raft/*/*_test.go raft/*/testdata
mkdir pkg
cp -R "$source/go.etcd.io/etcd/pkg/testutil" pkg

mkdir -p _gogo/protoc-gen-gogo _golang
cp -R "$source/github.com/gogo/protobuf/proto" "$source/github.com/gogo/protobuf/gogoproto" _gogo
cp -R "$source/github.com/gogo/protobuf/protoc-gen-gogo/descriptor" _gogo/protoc-gen-gogo
cp -R "$source/github.com/golang/protobuf/proto" _golang
find _gogo _golang -name '*_test.go' -delete
rm -rf _gogo/proto/*_proto _golang/proto/*_proto
echo 'module github.com/gogo/protobuf' >_gogo/go.mod
echo 'module github.com/golang/protobuf' >_golang/go.mod
cat >go.mod <<END
module go.etcd.io/etcd

go 1.19

require (
	github.com/gogo/protobuf v1.3.2
	github.com/golang/protobuf v1.3.5
)

replace github.com/gogo/protobuf => ./_gogo

replace github.com/golang/protobuf => ./_golang
END
