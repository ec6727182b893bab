//! Words for why there is no sandbox.

use codedrop_engine::view::SandboxObstacle;

/// The cause, as a clause with no full stop.
pub(crate) fn cause(obstacle: SandboxObstacle) -> String {
    match obstacle {
        SandboxObstacle::Unsupported => t!("sandbox.unsupported"),
        SandboxObstacle::NotInstalled => t!("sandbox.not_installed"),
        SandboxObstacle::Restricted => t!("sandbox.restricted"),
        SandboxObstacle::Refused => t!("sandbox.refused"),
        SandboxObstacle::Leaky => t!("sandbox.leaky"),
        SandboxObstacle::HoldsHome => t!("sandbox.holds_home"),
        SandboxObstacle::ProtectedLink => t!("sandbox.protected_link"),
        SandboxObstacle::Crowded => t!("sandbox.crowded"),
        SandboxObstacle::Unprepared => t!("sandbox.unprepared"),
    }
}

/// What the user can do about it.
pub(crate) fn remedy(obstacle: SandboxObstacle) -> String {
    match obstacle {
        SandboxObstacle::Unsupported => t!("sandbox.unsupported.remedy"),
        SandboxObstacle::NotInstalled => t!("sandbox.not_installed.remedy"),
        SandboxObstacle::Restricted => t!("sandbox.restricted.remedy"),
        SandboxObstacle::Refused | SandboxObstacle::Unprepared => t!("sandbox.refused.remedy"),
        SandboxObstacle::Leaky => t!("sandbox.leaky.remedy"),
        SandboxObstacle::HoldsHome | SandboxObstacle::Crowded => t!("sandbox.holds_home.remedy"),
        SandboxObstacle::ProtectedLink => t!("sandbox.protected_link.remedy"),
    }
}
