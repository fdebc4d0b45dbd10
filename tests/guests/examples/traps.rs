test_guests::misbehave!("traps", panic!("lost the plot"));
