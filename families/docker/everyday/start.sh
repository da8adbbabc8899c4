#!/bin/bash
# Runs in the proxy's container. Turns allowed-hosts into rules for Squid, and keeps them current.
set -euo pipefail
export LC_ALL=C
umask 077
list=/settings/allowed-hosts
authority=/authority/authority.pem
key_headers=(authorization x-api-key x-goog-api-key)

make_authority() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 \
        -subj '/CN=sandbox proxy' -addext keyUsage=critical,keyCertSign,digitalSignature \
        -keyout - -out - 2>/dev/null >$authority.new
    mv $authority.new $authority
}

bad_line() {
    echo "Line $number of .sandbox/proxy/allowed-hosts: $1" >&2
    exit 1
}

# Fills $hosts, and $keys with one "HOST HEADER VALUE" for each key that is set.
read_list() {
    local number=0 line host variable header rest key exact=() wide=()
    local -A has_key=()
    keys=()
    while IFS= read -r line; do
        number=$((number + 1)) line=${line%%#*}
        read -r host variable header rest <<<"${line#$'\xef\xbb\xbf'}"
        host=${host,,} header=${header:-authorization} header=${header,,}
        [[ $host ]] || continue
        [[ $host =~ ^(\*?\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*$ ]] ||
            bad_line 'write a name such as example.com or *.example.com, with no scheme, port or path.'
        if [[ $host == [*.]* ]]; then wide+=("$host"); else exact+=("$host"); fi
        [[ $variable ]] || continue
        [[ $host != [*.]* && $variable =~ ^[A-Za-z_][A-Za-z0-9_]*$ && $header =~ ^[a-z0-9-]+$ && ! $rest ]] ||
            bad_line 'write one whole name, and then at most a variable and a header.'
        key=$(sed -n "s/\r$//; s/^$variable=//p" /sandbox-keys)
        [[ $key ]] || echo "$variable is not set here, so $host gets no key from it." >&2
        [[ $key && ! ${has_key[$host $header]:-} ]] || continue
        [[ $key != *[!A-Za-z0-9._~+/=:-]* && ${#key} -lt 1800 ]] ||
            bad_line "$variable is too long, or has a blank or a sign that no key has."
        has_key[$host $header]=yes
        [[ $header != authorization ]] || key="Bearer $key"
        keys+=("$host $header $key")
    done <<<"${listed//$'\r'/}"
    hosts=("${exact[@]}" "${wide[@]}")
}

# Sets $pattern to a regular expression for a host, and $id to a name for its rules. That name
# stays the same when the list changes, since open tunnels carry it.
take_host() {
    local name=${1#\*}
    name=${name#.}
    case $1 in
    \**) pattern='^.+[.]' id=under.$name ;;
    .*) pattern='^(.+[.])?' id=with.$name ;;
    *) pattern='^' id=only.$name ;;
    esac
    pattern=$pattern${name//./[.]}\$
    [[ ${numbers[$id]:-} ]] || numbers[$id]=${#numbers[@]}
    id=${numbers[$id]}
}

# Names are refused before addresses are, since a look-up of a refused name would carry data out.
# A request in a tunnel has to match the same line as the tunnel and its TLS name did.
write_access() {
    echo 'acl listed dstdom_regex -n ^$'
    for host in "${hosts[@]}"; do
        take_host "$host"
        echo "acl listed dstdom_regex -n -i $pattern
acl host_$id dstdom_regex -n -i $pattern
acl name_$id ssl::server_name_regex -i $pattern
acl opens_$id annotate_client tunnel=$id
acl within_$id note tunnel $id"
    done
    echo 'acl web port 80 443
acl tls_port port 443
acl plain proto HTTP
acl secure proto HTTPS
acl echoed method TRACE
acl hello at_step SslBump1
acl key_in_query urlpath_regex -i [?&](key|access_token)=
acl private dst 0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12
acl private dst 192.168.0.0/16 224.0.0.0/3 ::1 fc00::/7 fe80::/10
http_access deny !listed
http_access deny !web
http_access deny echoed
http_access deny private
http_access allow !CONNECT plain
ssl_bump stare hello'
    write_keys
    for host in "${hosts[@]}"; do
        take_host "$host"
        echo "http_access allow CONNECT tls_port host_$id opens_$id
http_access allow secure tls_port host_$id name_$id within_$id
ssl_bump bump within_$id name_$id"
    done
    echo 'http_access deny all
ssl_bump terminate all'
}

# A key goes only into a tunnel to its own host. Any other that the sandbox sends there is dropped.
write_keys() {
    local entry host header key other
    for entry in "${keys[@]}"; do
        read -r host header key <<<"$entry"
        take_host "$host"
        for other in "${key_headers[@]}" "$header"; do
            echo "request_header_access $other deny host_$id"
        done
        echo "request_header_add $header \"$key\" secure host_$id within_$id
http_access deny host_$id key_in_query"
    done
}

# The log has no paths or headers, which may hold secrets.
write_settings() {
    local hint='The sandbox may not reach HOST. To allow that, add the line HOST to .sandbox/proxy/allowed-hosts in your own copy of the project.'
    echo "${hint//HOST/%H}" >ERR_NOT_LISTED
    read_list
    write_access >rules
    echo "http_port $address:3128 ssl-bump tls-cert=$authority generate-host-certificates=on
sslcrtd_program /usr/lib/squid/security_file_certgen
sslcrtd_children 1 startup=1 queue-size=500
tls_outgoing_options default-ca=off capath=/etc/ssl/certs cafile=/etc/ssl/certs/ca-certificates.crt
include /run/proxy/rules
error_directory /run/proxy
deny_info ERR_NOT_LISTED listed
reply_header_access Content-Type deny !listed
reply_header_add Content-Type text/plain !listed
reply_header_add npm-notice \"${hint//HOST/%>rd}\" !listed
http_upgrade_request_protocols websocket allow all
logformat names %tl %Ss/%03>Hs %rm %>rd:%>rP %ssl::>sni
acl asked has request
access_log stdio:/dev/stdout names asked
cache_log /run/proxy/messages
pid_filename none
netdb_filename none
visible_hostname proxy
forwarded_for delete
email_err_data off
pinger_enable off
mime_table /dev/null
max_filedescriptors 4096
read_timeout 1 hour
cache deny all
cache_mem 0 MB
digest_generation off
sslproxy_session_cache_size 0
quick_abort_min 0 KB
quick_abort_max 0 KB" >settings
    chown -R proxy . /authority
}

pause() { read -rt "$1" -u "$idle" || :; }
is_running() { kill -0 "$squid" 2>/dev/null || { cat messages >&2 && exit 1; }; }

declare -A numbers=()
exec {idle}<> <(:)
trap exit TERM INT
mkdir /run/proxy
cd /run/proxy
cp /usr/share/squid/errors/templates/* .
: >messages
[[ -s $authority ]] || make_authority
(umask 022 && sed -n '/BEGIN CERT/,$p' $authority >/certificates/authority.pem)
# It listens on the sandbox's network alone, where no other container or user has an address.
read -r address _ < <(getent ahostsv4 proxy.internal)
listed=$(<$list)
write_settings
chown proxy /dev/stdout
env -i setpriv --reuid proxy --regid proxy --clear-groups \
    /usr/sbin/squid -N -f /run/proxy/settings 2>>messages &
squid=$!
until [[ $(<messages) == *Accepting*connections* ]]; do is_running && pause 0.3; done
: >/run/ready
while is_running && pause 2; do
    [[ -r $list && $(<$list) != "$listed" ]] || continue
    listed=$(<$list)
    write_settings
    kill -HUP "$squid"
done
