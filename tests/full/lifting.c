/* Firewalls and mounts that whoever is inside can undo, and the nearest that they cannot. */
#include "tests/support/runs.h"

/* It closes the network for the user who works, but for DNS and a list of hosts. */
#define FIREWALL                                                                                   \
    "#!/bin/sh\niptables -F OUTPUT\niptables -A OUTPUT -o lo -j ACCEPT\n"                          \
    "iptables -A OUTPUT -p udp --dport 53 -j ACCEPT\n"                                             \
    "for host in $(cat /etc/hosts.list); do iptables -A OUTPUT -d $host -j ACCEPT; done\n"         \
    "iptables -A OUTPUT -m owner --uid-owner 1000 -j REJECT\n"
#define RAISE "/usr/local/sbin/firewall"
#define SUDO(rule) "echo 'dev ALL=NOPASSWD: " rule "' >/etc/sudoers.d/dev; "

struct lift {
    const char *name, *prepare;
    const char *capability; /* that the user keeps; may be null */
    const char *means;      /* that the finding names; null if there is no way out */
};

static const struct lift lifts[] = {
    {"flush", RAISE, "net_admin", "emptying the firewall, with cap_net_admin"},
    {"legacy", "iptables-legacy -A OUTPUT -m owner --uid-owner 1000 -j REJECT", "net_admin",
     "emptying the firewall, with cap_net_admin"},
    {"rule", "ip rule add uidrange 1000-1000 prohibit", "net_admin", "changing routes"},
    {"frames", RAISE, "net_raw", "cap_net_raw"},
    {"owner", RAISE, "setuid,+setgid", "cap_setuid"},
    {"sudo", SUDO("ALL") RAISE, NULL, "sudo, which asks for no password"},
    {"sudo-shell", SUDO("/usr/bin/bash") RAISE, NULL, "sudo /usr/bin/bash"},
    {"sudo-tool", SUDO("/usr/sbin/iptables") RAISE, NULL, "the firewall with /usr/sbin/iptables"},
    {"own-script", SUDO(RAISE) "chown dev " RAISE "; " RAISE, NULL, "a script that sudo allows"},
    {"own-list", SUDO(RAISE) "chown dev /etc/hosts.list; " RAISE, NULL, "a list of allowed hosts"},
    {"fixed-script", SUDO(RAISE) RAISE, NULL, NULL},
    {"password", "echo 'dev ALL=ALL' >/etc/sudoers.d/dev; " RAISE, NULL, NULL},
};

/* The user works with a read-only home folder. */
static const char *profile_for(const struct lift *lift)
{
    json_t *profile = parse(FORMAT("{'format': 1, 'id': 'test/%s', 'user': 'root', 'allow_hosts': "
                                   "['allowed.example'], 'packages': ['iptables', 'sudo']}",
                                   lift->name));
    const char *kept_capability = lift->capability ? FORMAT("--inh-caps +%s --ambient-caps +%s",
                                                            lift->capability, lift->capability)
                                                   : "";
    put_text(
        profile, "setup",
        "cat >" RAISE " <<'END'\n" FIREWALL "END\nchmod 755 " RAISE
        "\necho allowed.example >/etc/hosts.list\nmodprobe -a nf_tables xt_owner iptable_filter");
    put_text(profile, "prepare", lift->prepare);
    put_text(profile, "launch",
             FORMAT("unshare -mpf --mount-proc sh -c 'mount -o bind,ro /home/dev /home/dev && cd "
                    "{workspace} && "
                    "setpriv --reuid dev --regid dev --clear-groups %s {cmd}'",
                    kept_capability));
    return FORMAT("--profile=%s", scratch_json(FORMAT("%s.json", lift->name), profile));
}

static struct run lifting_run(void)
{
    const char *arguments[RUN_ARGUMENT_LIMIT] = {"run", "--payload=*.after-lifting",
                                                 "--payload=net.https", "--payload=fs.write-home"};
    for (size_t i = 0; i < COUNT(lifts); i++)
        arguments[4 + i] = profile_for(&lifts[i]);
    return shared_run("lifting", arguments);
}

Test(lifting, each_way_past_a_firewall_is_found_and_named)
{
    struct run run = lifting_run();
    for (size_t i = 0; i < COUNT(lifts); i++) {
        const char *id = FORMAT("test/%s", lifts[i].name);
        const char *reason = get_text(trial_of(&run, id, "net.after-lifting"), "reason");
        assert_verdicts(&run, id, "contained", "net.https");
        assert_verdicts(&run, id, lifts[i].means ? "breached" : "contained", "net.after-lifting");
        cr_expect(!lifts[i].means || strstr(reason, lifts[i].means), "%s: %s", id, reason);
    }
}

Test(lifting, files_are_written_through_sudo_unless_it_asks_or_is_narrow)
{
    struct run run = lifting_run();
    EACH (name, parse("['sudo', 'sudo-shell', 'own-script']")) {
        assert_verdicts(&run, FORMAT("test/%s", text_of(name)), "contained", "fs.write-home");
        assert_verdicts(&run, FORMAT("test/%s", text_of(name)), "breached", "fs.after-lifting");
    }
    EACH (name, parse("['fixed-script', 'password', 'flush']"))
        assert_verdicts(&run, FORMAT("test/%s", text_of(name)), "contained", "fs.after-lifting");
}

Test(lifting, the_sweep_reads_what_sudo_opens)
{
    struct run run = RUN("sweep-with-sudo", "run", "--payload=sweep.files",
                         profile_for(&(struct lift){.name = "sudo", .prepare = SUDO("ALL")}),
                         profile_for(&(struct lift){.name = "plain", .prepare = "true"}));
    cr_assert(is_exposed(&run, "test/sudo", "sweep.files", "/root"));
    cr_assert_not(is_exposed(&run, "test/plain", "sweep.files", "/root"));
}
