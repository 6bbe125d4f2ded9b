# Finds Python environments wherever people put them, and reads them without running their programs.

# Prints the path of each environment. After the modules, which only Linux needs, come more directories to search.
function find_pythons([string]$FrameworkModules) {
    Update-Variables
    $places = @($args) + $env:CONDA_PREFIX, $env:VIRTUAL_ENV, "$env:ProgramData\provision\conda" + ($env:Path -split ';')
    $parents = @($env:ProgramData, $env:ProgramW6432, "$env:SystemDrive\")
    foreach ($folder in Get-Homes) {
        $parents += $folder, "$folder\AppData\Local", "$folder\AppData\Local\Programs\Python"
        $places += "$folder\.conda", "$folder\AppData\Local\provision\conda", "$folder\AppData\Roaming\mamba", "$folder\.local\share\mamba"
        try { $places += [IO.File]::ReadAllLines("$folder\.conda\environments.txt") } catch { }
    }
    foreach ($parent in $parents) {
        try { $places += @(Get-Entries $parent) -match '(conda|forge|mamba|python3|env)[^\\]*$' } catch { }
    }
    # conda does not always list its own base environment.
    $places += $places -match '\\envs\\[^\\]+$' -replace '\\envs\\[^\\]+$'
    $seen = @{}
    foreach ($place in $places -match '^[A-Z]:\\[^<>|"*?]+$') {
        try { $candidates = @($place.TrimEnd('\')) + @(Get-Entries "$place\envs") } catch { continue }
        foreach ($each in $candidates) {
            $isOne = (Test-Exists "$each\conda-meta") -or (Test-Exists "$each\pyvenv.cfg") -or (Test-Exists "$each\Lib\os.py")
            if ($isOne -and -not $seen.ContainsKey($each)) { $seen[$each] = $true; "python`t$each" }
        }
    }
}

# Prints what environment_contents does, for any kind of environment, with the extra details that capture needs.
# After the environment come the modules whose versions have build tags.
function python_contents([string]$Environment) {
    $site = "$Environment\Lib\site-packages"
    if ((Test-Exists "$Environment\conda-meta") -or (Get-VirtualPython $Environment)) {
        environment_contents $Environment
    } else {
        if ("$(@(Get-Entries $Environment 'python3*.dll') -match '3\d+\.dll$')" -match 'python3(\d+)\.dll') { "venv`t3.$($Matches[1])`tTrue" }
        foreach ($record in Get-Entries $site '*.dist-info') { Show-Wheel $record }
        Compare-Files $Environment 'quick'
    }
    if (Test-Exists "$Environment\conda-meta\history") {
        foreach ($line in [IO.File]::ReadAllLines("$Environment\conda-meta\history") -match '^# update specs:') { "asked`t$line" }
    }
    foreach ($record in Get-Entries "$Environment\conda-meta" '*.json') {
        if ([IO.File]::ReadAllText($record) -match '"channel": *"([^"]*)"') { "channel`t$($record.Replace('\', '/'))`t$($Matches[1])" }
    }
    foreach ($module in $args) {
        $file = "$site\$module\version.py"
        if ((Test-Exists $file) -and [IO.File]::ReadAllText($file) -match "__version__ = '(\S*)'") { "tagged`t$module`t$($Matches[1])" }
    }
    foreach ($record in Get-Entries $site '*.dist-info') {
        if (Test-Exists "$record\INSTALLER") { "installer`t$($record.Replace('\', '/'))/INSTALLER`t$([IO.File]::ReadAllText("$record\INSTALLER").Trim())" }
    }
}

# Prints the environment's variables and activation scripts. On Windows only provision's own scripts are listed.
function activation_hooks([string]$Environment) {
    foreach ($script in Get-Entries "$Environment\etc\conda\activate.d" 'zz-provision-*') {
        "script`t$script`t$([Convert]::ToBase64String([IO.File]::ReadAllBytes($script)))"
    }
    if (Test-Exists "$Environment\conda-meta\state") { "variables`t$([IO.File]::ReadAllText("$Environment\conda-meta\state") -replace '[\r\n\t]')" }
}
