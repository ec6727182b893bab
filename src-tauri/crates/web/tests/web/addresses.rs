//! Pure decisions: nothing here opens a socket.

use codedrop_web::{Error, Route, parse_url, route};

fn routed(url: &str, answers: &'static [&'static str], proxied: bool) -> Result<Route, Error> {
    route(&parse_url(url)?, proxied, &|_| Ok(answers.iter().map(|address| address.parse().unwrap()).collect()))
}

#[test]
fn private_addresses_are_known_in_every_spelling() {
    let hosts = "127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 １２７。０。０。１ 0 localhost LOCALHOST. a.localhost 10.1.2.3 \
                 172.31.0.1 192.168.0.1 169.254.169.254 100.100.100.200 198.18.0.1 224.0.0.1 255.255.255.255 [::1] [::] \
                 [::ffff:10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] [fe80::1] [fd00::1] [ff02::1]";
    for host in hosts.split(' ') {
        assert!(routed(&format!("http://{host}/"), &["203.0.113.9"], false).unwrap().private.is_some(), "{host}");
    }
    for host in ["172.32.0.1", "100.128.0.1", "203.0.113.9", "[2001:db8::1]", "[::ffff:203.0.113.9]", "localhost.test"]
    {
        assert_eq!(routed(&format!("http://{host}/"), &["203.0.113.9"], false).unwrap().private, None, "{host}");
    }
}

#[test]
fn one_private_answer_makes_a_name_private() {
    let found = routed("https://a.test/", &["203.0.113.9", "10.0.0.1"], true).unwrap();
    assert_eq!(found.private, "10.0.0.1".parse().ok());
}

#[test]
fn a_fake_ip_is_fine_as_the_answer_for_a_public_name() {
    assert_eq!(routed("https://a.test/", &["198.19.0.7"], false).unwrap().private, None);
    assert!(routed("http://router.lan/", &["198.19.0.7"], false).unwrap().private.is_some());
}

#[test]
fn only_a_public_name_is_left_to_the_proxy() {
    assert_eq!(routed("https://a.test/", &[], true), Ok(Route { addresses: Vec::new(), private: None }));
    for (url, proxied) in [("https://a.test/", false), ("http://wiki/", true), ("http://wiki.internal/", true)] {
        assert!(matches!(routed(url, &[], proxied), Err(Error::UnknownHost(_))), "{url}");
    }
}

#[test]
fn an_address_has_one_spelling() {
    for (typed, normal) in [
        (" <HTTPS://A.Test.:443/x/../y#z> ", "https://a.test/y"),
        ("a.test/x?y=http://b.test", "https://a.test/x?y=http://b.test"),
        ("localhost:3000", "http://localhost:3000/"),
        ("https://例子.test/中", "https://xn--fsqu00a.test/%E4%B8%AD"),
    ] {
        assert_eq!(parse_url(typed).unwrap().as_str(), normal);
    }
    for typed in
        ["file:///a", "ftp://a.test/", "javascript:go()", "https://a.test@b.test/", "http://", "two words", "http://./"]
    {
        assert!(matches!(parse_url(typed), Err(Error::Address(_))), "{typed}");
    }
}
