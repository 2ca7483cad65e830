// Each module of the npm package exports what its declarations say.
import * as mirror from "../../ui/js/mirror/mirror.js";
import * as index from "../../ui/js/src/index.js";
import * as react from "../../ui/js/src/react.js";
import * as wails from "../../ui/js/src/wails.js";

index satisfies typeof import("../../ui/js/types/index.js");
mirror satisfies typeof import("../../ui/js/types/mirror.js");
react satisfies typeof import("../../ui/js/types/react.js");
wails satisfies typeof import("../../ui/js/types/wails.js");
