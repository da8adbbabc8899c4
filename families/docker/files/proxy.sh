#!/bin/sh
# The Squid proxy of docker/proxied.
#   proxy allow [HOST]...   starts it or gives it new rules. It serves only these hosts, and adds
#                           $GRANTED_TOKEN, if that is set, to HTTPS requests for the first.
#   proxy wait              starts it where no container can reach it, so that `allow` is quick and
#                           a profile that has another proxy finds the port free.
#   proxy stop
set -euf
address=172.30.0.1:8888
authority=/etc/squid/authority.pem

make_authority() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 \
        -subj '/CN=sandbox proxy' -addext keyUsage=critical,keyCertSign,digitalSignature \
        -keyout "$authority" -out /etc/ssl/proxy.crt 2>/dev/null
    chmod 644 /etc/ssl/proxy.crt
    cat /etc/ssl/proxy.crt >>"$authority"
}

# Sets $pattern to a regular expression for NAME, *.NAME, .NAME or *.
to_pattern() {
    case $1 in
    '*') pattern='^.+' name= ;;
    '*.'*) pattern='^.+[.]' name=${1#??} ;;
    .*) pattern='^(.+[.])?' name=${1#?} ;;
    *) pattern='^' name=$1 ;;
    esac
    while [ "${name#*.}" != "$name" ]; do
        pattern="$pattern${name%%.*}[.]" name=${name#*.}
    done
    pattern="$pattern$name\$"
}

# Names are refused before addresses are, since a look-up of a denied name would carry data out.
# A request in a tunnel has to match the same entry as the tunnel and its TLS name did.
write_access() {
    echo 'acl declared dstdom_regex -n ^$'
    for host; do
        to_pattern "$host"
        echo "acl declared dstdom_regex -n -i $pattern"
    done
    cat <<END
acl web port 80 443
acl tls_port port 443
acl plain proto HTTP
acl secure proto HTTPS
acl echoed method TRACE
acl private dst 0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12
acl private dst 192.168.0.0/16 224.0.0.0/3 ::1 fc00::/7 fe80::/10
acl own dst $(hostname -I)
http_access deny !declared
http_access deny !web
http_access deny echoed
http_access deny private
http_access deny own
http_access allow !CONNECT plain
END
    number=0
    for host; do
        to_pattern "$host"
        number=$((number + 1))
        cat <<END
acl host_$number dstdom_regex -n -i $pattern
acl name_$number ssl::server_name_regex -i $pattern
acl opens_$number annotate_client tunnel=$number
acl within_$number note tunnel $number
http_access allow CONNECT tls_port host_$number opens_$number
http_access allow secure tls_port host_$number name_$number within_$number
END
    done
    echo 'http_access deny all'
}

# The credential is for one name: the first that is declared, with "www" for a wildcard.
write_credential() {
    keyed=allowed.example
    for host; do
        case $host in
        '*') continue ;;
        '*.'* | .*) keyed=www.${host#*.} ;;
        *) keyed=$host ;;
        esac
        break
    done
    cat <<END
acl keyed dstdomain -n $keyed
request_header_access Authorization deny secure keyed
request_header_add Authorization "Bearer $GRANTED_TOKEN" secure keyed
END
}

# Squid ends TLS before it connects anywhere, and then verifies the server that the request names.
# It sends that name as the Host header, whatever the client put there.
# The log has no paths or headers, which may hold secrets.
write_settings() {
    cat <<END
http_port $address ssl-bump tls-cert=$authority generate-host-certificates=on
ssl_bump bump all
sslcrtd_program /usr/lib/squid/security_file_certgen
sslcrtd_children 1 startup=1 queue-size=500
tls_outgoing_options default-ca=off capath=/etc/ssl/certs cafile=/run/proxy/newest.crt
logformat names %Ss/%03>Hs %rm %>rd:%>rP %ssl::>sni
acl asked has request
access_log stdio:/run/proxy/log names asked
cache_log /run/proxy/messages
pid_filename none
netdb_filename none
visible_hostname proxy
forwarded_for delete
email_err_data off
pinger_enable off
mime_table /dev/null
error_default_language en
max_filedescriptors 1024
cache deny all
cache_mem 0 MB
digest_generation off
sslproxy_session_cache_size 0
quick_abort_min 0 KB
quick_abort_max 0 KB
END
    write_access "$@"
    [ -z "${GRANTED_TOKEN:-}" ] || write_credential "$@"
}

is_running() {
    [ -s pid ] && read -r squid <pid && kill -0 "$squid" 2>/dev/null
}

allow() {
    [ -s "$authority" ] || make_authority
    # Reading the whole bundle is slow, and only its last authority is not in the folder too.
    tail -n 100 /etc/ssl/certs/ca-certificates.crt |
        sed -n '/BEGIN/h; /BEGIN/!H; $ { x; p }' >newest.crt
    write_settings "$@" >settings
    : >>log
    : >messages
    chown proxy . log messages newest.crt
    if is_running; then
        kill -HUP "$squid"
    else
        env -i /usr/sbin/squid -N -f /run/proxy/settings </dev/null >>messages 2>&1 &
        echo $! >pid
    fi
    until grep -qa 'Accepting.*connections' messages; do
        is_running || { tail messages && exit 1; }
        sleep 0.1
    done
}

umask 077
mkdir -p /run/proxy
cd /run/proxy
case $1 in
allow)
    shift
    allow "$@"
    ;;
wait)
    address=127.0.0.1:8889
    allow
    ;;
stop)
    if is_running; then kill -KILL "$squid"; fi
    rm -f pid settings
    ;;
esac
