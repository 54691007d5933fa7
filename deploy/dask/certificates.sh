#!/bin/sh
# Makes a certificate authority and a certificate for each name, in the current folder:
#
#   sh certificates.sh cluster ana
#
# Whoever holds one of these keys can run any code on the cluster. Keep ca.key off the cluster's machines.
set -eu
umask 077
certify() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "$@"; }

[ -e ca.pem ] || certify -days 3650 -subj "/CN=lexmesh Dask authority" \
    -addext keyUsage=critical,keyCertSign -keyout ca.key -out ca.pem
for name in "$@"; do
    [ ! -e "$name.key" ] || { echo "$name.key exists. Choose another name." >&2; exit 2; }
    certify -days 825 -subj "/CN=$name" -CA ca.pem -CAkey ca.key \
        -addext basicConstraints=critical,CA:FALSE -keyout "$name.key" -out "$name.pem"
done
