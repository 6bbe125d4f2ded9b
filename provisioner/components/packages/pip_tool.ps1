function Enter-Pip([string]$Environment) {
    Enter-EnvironmentWork $Environment
    $site = "$Environment\Lib\site-packages"
    if (Test-Exists "$Environment\.provision\pip-running") {
        # What an interrupted pip left: records of half-written packages, and the old copies that it had renamed.
        foreach ($left in @(Get-HalfInstalled $Environment) + @(@(Get-Entries $site) -match '\\~[^\\]*$')) { Remove-Entry $left }
    }
    Use-Pip $Environment
}

# Sets pip's variables, and writes the requirements and the constraints to files.
function Use-Pip([string]$Environment) {
    $site = "$Environment\Lib\site-packages"
    Set-Proxy
    $settings = "$env:ProgramData\pip\pip.ini", "$Environment\pip.ini", "$env:APPDATA\pip\pip.ini", "$env:USERPROFILE\pip\pip.ini"
    Set-Authorities "$site\pip\_vendor\certifi\cacert.pem" ($env:PIP_CERT -or (Test-Setting '(?m)^cert *[=:]' $settings))
    # In the environment, not on the command line: an index's address can hold a password.
    if ($index_url) { $env:PIP_INDEX_URL = $index_url }
    if ($extra_index_urls) { $env:PIP_EXTRA_INDEX_URL = $extra_index_urls }
    if ($wheelhouse) { $env:PIP_FIND_LINKS = $wheelhouse; $env:PIP_NO_INDEX = $env:PIP_NO_CACHE_DIR = '1' }
    Remove-Item env:PIP_TARGET, env:PIP_PREFIX, env:PIP_ROOT, env:PIP_UPGRADE, env:VIRTUAL_ENV -ErrorAction SilentlyContinue
    $env:Path = "$Environment;$Environment\Library\bin;$Environment\Scripts;$env:Path"
    $env:PIP_USER = $env:PIP_REQUIRE_VIRTUALENV = $env:GIT_TERMINAL_PROMPT = '0'
    # Without the last, an old Python gets the newest source release of a package, and has to compile it.
    $env:PIP_NO_INPUT = $env:PIP_DISABLE_PIP_VERSION_CHECK = $env:PIP_PREFER_BINARY = '1'
    $env:PIP_PROGRESS_BAR = 'off'
    # Without a byte order mark, pip would read these in the system's code page.
    $Work.Requirements = Write-Private 'requirements.txt' "$requirements`n" ([Text.Encoding]::UTF8)
    $Work.Constraints = Write-Private 'constraints.txt' "$constraints`n" ([Text.Encoding]::UTF8)
}

# The cache is in the environment, so that the files that uv links from it have the environment's permissions.
function Invoke-Uv([string]$Environment, [string[]]$Arguments) {
    $cache = "$Environment\.provision\uv"
    $program = Write-Private 'install_with_uv.py' $uv_installer
    # uv removes its cache itself, because paths in it can be too long for PowerShell.
    $clean = 'cache', 'clean', '--no-config', '--cache-dir', $cache
    if (Test-Exists $cache) { $null = Read-Program $uv $clean $Work.Scratch }
    try {
        Invoke-Program (Get-Python $Environment) (@($program, $uv, $cache) + $Arguments) $Work.Scratch
    } finally {
        if (Test-Exists $cache) { $null = Read-Program $uv $clean $Work.Scratch }
        Remove-Leftover $cache
    }
}

function Invoke-Pip([string]$Environment, [string[]]$Arguments) {
    # pip cannot remove a package whose records are damaged, but it can install over one that has none.
    foreach ($record in $unreadable.Split("`n") -like '*.dist-info') { Remove-Entry "$Environment\Lib\site-packages\$record" }
    $before = @(Get-Manifests $Environment)
    Write-Mark "$Environment\.provision\pip-running"
    if ($uv) {
        Invoke-Uv $Environment $Arguments
    } else {
        Invoke-Program (Get-Python $Environment) (@(if ($spare_pip) { '-c', $spare_pip } else { '-m', 'pip' }) + $Arguments) $Work.Scratch
    }
    Remove-Entry "$Environment\.provision\pip-running"
    Save-Notes $Environment $before 'RECORD$'
}

# Takes pairs of name and version that pip is to regard as installed.
function Set-Provided([string[]]$Pairs) {
    for ($next = 0; $next -lt $Pairs.Count; $next += 2) {
        $name, $version = $Pairs[$next], $Pairs[$next + 1]
        $env:PYTHONPATH = "$($Work.Scratch)\provided"
        $record = "$env:PYTHONPATH\$($name.Replace('-', '_'))-$version.dist-info"
        New-Folder $record
        [IO.File]::WriteAllText("$record\METADATA", "Metadata-Version: 2.1`nName: $name`nVersion: $version`n")
    }
}

# After the environment come the pairs for Set-Provided.
function pip_install([string]$Environment) {
    Enter-Pip $Environment
    Set-Provided $args
    Invoke-Pip $Environment 'install', '--requirement', $Work.Requirements, '--constraint', $Work.Constraints
}

# Prints a record if the install would only add files. $Option is --no-deps or empty, and the rest is for Set-Provided.
function pip_try([string]$Environment, [string]$Option) {
    if (-not $uv) { return }
    Enter-Work (Get-Prefix $Environment)
    Use-Pip $Environment
    Set-Provided $args
    Invoke-Uv $Environment (@('try', $Option, '--requirement', $Work.Requirements, '--constraint', $Work.Constraints) -ne '')
}

function pip_install_alone([string]$Environment) {
    Enter-Pip $Environment
    Invoke-Pip $Environment 'install', '--no-deps', '--requirement', $Work.Requirements, '--constraint', $Work.Constraints
}

# Reinstalls the package whose records are in that directory of site-packages, if an index has a wheel with the same files.
function pip_reinstall_if_same([string]$Environment, [string]$Record) {
    Enter-Pip $Environment
    $python, $wheels = (Get-Python $Environment), "$($Work.Scratch)\wheels"
    Read-Program $python ('-m', 'pip', 'download', '--no-deps', '--only-binary', ':all:', '--dest', $wheels, '--requirement', $Work.Requirements) $Work.Scratch
    if (-not $Children.Status) { Read-Program $python ('-I', '-c', $wheel_comparer, "$Environment\Lib\site-packages\$Record", $wheels) }
    if ($Children.Status) { return }
    Invoke-Pip $Environment 'install', '--force-reinstall', '--no-deps', '--no-index', '--find-links', $wheels, '--requirement', $Work.Requirements
}

function pip_reinstall([string]$Environment) {
    Enter-Pip $Environment
    Invoke-Pip $Environment 'install', '--force-reinstall', '--no-deps', '--requirement', $Work.Requirements
}

# Removes the named packages and installs the requirements afresh. It downloads first, so a failure loses nothing.
function pip_replace([string]$Environment) {
    Enter-Pip $Environment
    $wheels = "$($Work.Scratch)\wheels"
    Invoke-Pip $Environment 'download', '--no-deps', '--dest', $wheels, '--requirement', $Work.Requirements
    Invoke-Pip $Environment (@('uninstall', '--yes') + $args)
    Invoke-Pip $Environment 'install', '--force-reinstall', '--no-deps', '--no-index', '--find-links', $wheels, '--requirement', $Work.Requirements
}

function pip_remove([string]$Environment) {
    Enter-Pip $Environment
    Invoke-Pip $Environment (@('uninstall', '--yes') + $args)
    Remove-Claims $Environment $args
}

function pip_install_locked([string]$Environment) {
    Enter-Pip $Environment
    foreach ($setting in $args) { $name, $value = $setting -split '=', 2; [Environment]::SetEnvironmentVariable($name, $value) }
    Invoke-Pip $Environment 'install', '--force-reinstall', '--no-deps', '--requirement', $Work.Requirements
}
