test_guests::misbehave!(
    "sleeps",
    loop {
        std::thread::sleep(std::time::Duration::from_secs(3600));
    }
);
