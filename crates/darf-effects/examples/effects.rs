//! Prints the effects of each command given as an argument, on a made-up machine.

use darf_effects::{Call, MemoryFacts, Text, analyse};

fn main() {
    let facts = MemoryFacts::default();
    for command in std::env::args().skip(1) {
        let analysis = analyse(&Call::bash(&command), &facts.scene, &facts);
        for (id, command) in analysis.commands.iter().enumerate() {
            println!("{:?}: {}", command.via, Text::join(&command.words));
            for effect in analysis.effects.iter().filter(|effect| effect.command == id) {
                println!("    {}", effect.kind);
            }
        }
    }
}
