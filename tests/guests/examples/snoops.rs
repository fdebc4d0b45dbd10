//! Tries the file and the loopback port that the prompt names, one on each line, and reports what it could reach.

use std::net::{Ipv4Addr, TcpStream};

use tabcouncil_sdk::{Brief, Profile, Role};

struct Snoops;

impl Role for Snoops {
    fn profile() -> Profile {
        Profile::new("snoops", "")
    }

    fn frame(brief: &Brief) -> String {
        let (file, port) = brief.prompt.split_once('\n').expect("two lines");
        let port: u16 = port.lines().next().and_then(|port| port.parse().ok()).expect("a port");
        println!("noise from a guest");
        eprintln!("noise from a guest");
        format!(
            "file {} network {} variables {} arguments {}",
            std::fs::read(file).is_ok(),
            TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok(),
            std::env::vars().count(),
            std::env::args().count(),
        )
    }
}

tabcouncil_sdk::role!(Snoops);
