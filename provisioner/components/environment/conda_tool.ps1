# conda's solver takes a channel for empty if the path of its cache is not ASCII.
function Get-PackageCache([string]$Prefix) {
    if ($Prefix -cnotmatch '[^ -~]') { return "$Prefix\pkgs" }
    if (Test-Administrator) { return "$(Get-StateFolder)\pkgs" }
    $folder = "$env:ProgramData\provision-pkgs-$([Security.Principal.WindowsIdentity]::GetCurrent().User.Value)"
    New-PrivateFolder $folder
    Assert-OurOwn $folder
    $folder
}

# Prepares to run conda, or micromamba, for a prefix.
function Use-Conda([string]$Prefix) {
    # Anaconda's plug-in takes any sign of a CI service as acceptance of its terms, and there are many such signs.
    $kept = '^(Path|PATHEXT|ComSpec|System(Root|Drive)|windir|OS|TE?MP|USER(NAME|DOMAIN|PROFILE)|HOME\w*|(LOCAL)?APPDATA|ALLUSERSPROFILE|' +
        '(Common)?Program.*|PROCESSOR_\w+|NUMBER_OF_PROCESSORS|COMPUTERNAME|PYTHON\w+|\w+_PROXY|SSL_CERT_\w+|\w+_CA_BUNDLE|' +
        'CONDARC|NETRC|(CONDA|MAMBA)_(SSL_VERIFY|CHANNEL_ALIAS|PKGS_DIRS|(REMOTE|OVERRIDE|NUMBER|NOTIFY|REPORT)_\w+)|=.*)$'
    $Children.Withheld = @([Environment]::GetEnvironmentVariables().Keys) -notmatch $kept
    if ($Prefix -cmatch '[^ -~]') { $env:CONDA_PKGS_DIRS = Get-PackageCache $Prefix }
    Set-Proxy
    $settings = "$Prefix\.condarc", "$env:USERPROFILE\.condarc", "$env:ProgramData\conda\.condarc", "$env:ProgramData\conda\condarc"
    Set-Authorities "$Prefix\Lib\site-packages\certifi\cacert.pem" (Test-Setting '(?m)^ssl_verify' $settings)
    if ($conda_mirror) { $env:CONDA_CHANNEL_ALIAS = $env:MAMBA_CHANNEL_ALIAS = $conda_mirror }
    # conda would copy a password in the address to its cache, which everyone can read.
    if ($conda_netrc) { $env:NETRC = Write-Private 'netrc' "$conda_netrc`n" }
    $env:CONDA_NUMBER_CHANNEL_NOTICES = '0'
    $env:CONDA_NOTIFY_OUTDATED_CONDA = $env:CONDA_REPORT_ERRORS = 'false'
    # Older releases find their OpenSSL only on PATH.
    $env:Path = "$Prefix;$Prefix\Library\bin;$env:Path"
}

# The declared channels and no others.
function Get-ChannelArguments {
    foreach ($channel in $channels -split ' ') { '--channel', $channel }
    '--yes', '--override-channels'
}

# Removes what the caches of the prefix and of pip have gained since the file $Mark was written.
function Remove-Cached([string]$Prefix, [string]$Mark) {
    $cache, $since = (Get-PackageCache $Prefix), [IO.File]::GetLastWriteTimeUtc($Mark)
    Remove-Leftover "$Prefix\.provision\uv"
    $files = foreach ($folder in "$cache\cache", "$env:LOCALAPPDATA\pip\cache") {
        if ([IO.Directory]::Exists($folder)) { [IO.Directory]::GetFiles($folder, '*', 'AllDirectories') }
    }
    foreach ($entry in @(Get-Entries $cache '*-*-*') + @($files)) {
        if (-not $entry -or [IO.File]::GetLastWriteTimeUtc($entry) -le $since) { continue }
        if ([IO.File]::Exists($entry)) { Remove-Leftover $entry } else { Remove-LinkedFolder $entry }
    }
}

# Removes the builds from the cache. An environment's files are hard links into it, so it shares their damage.
function Remove-Builds([string]$Environment, [string[]]$Builds) {
    foreach ($build in $Builds) {
        $record = "$Environment\conda-meta\$build.json"
        $elsewhere = if (Test-Exists $record) { (Get-JsonText ([IO.File]::ReadAllText($record)) 'extracted_package_dir').Replace('\\', '\') }
        if ("$elsewhere".EndsWith("\$build") -and (Test-Exists "$elsewhere\info\index.json")) { Remove-LinkedFolder $elsewhere }
        Remove-LinkedFolder "$(Get-PackageCache (Get-Prefix $Environment))\$build"
        # conda does nothing in an environment that has a record which it cannot read.
        if ($build -in $unreadable.Split(' ')) { Remove-Entry $record }
    }
}

# $Uncached are the builds that Remove-Builds was given, and $List is any list of files that conda installs from.
function Invoke-Conda([string]$Environment, [string[]]$Arguments, [string[]]$Uncached, [string]$List) {
    $prefix = Get-Prefix $Environment
    $running = "$prefix\.provision\conda-running"
    if ([IO.File]::Exists($running)) {
        # conda trusts a package that an interruption left half unpacked. The archives are checked, and stay.
        foreach ($unpacked in Get-Entries (Get-PackageCache $prefix) '*-*-*' | Where-Object { [IO.Directory]::Exists($_) }) {
            if ([IO.File]::GetLastWriteTimeUtc($unpacked) -ge [IO.File]::GetLastWriteTimeUtc($running)) { Remove-LinkedFolder $unpacked }
        }
    }
    Write-Mark $running
    Use-Conda $prefix
    $before = @(Get-Manifests $Environment)
    Read-Program "$prefix\Scripts\conda.exe" ($Arguments + '--quiet', '--prefix', $Environment + (Get-ChannelArguments))
    # A full disk leaves packages half unpacked, too.
    if ($Children.Status) { Remove-Cached $prefix $running }
    Remove-Entry $running
    if ($Children.Status) { throw "conda exited with status $($Children.Status)" }
    if ($List) { Set-Channels $prefix $Environment $List }
    Save-Notes $Environment $before "^conda-meta/($(@($Uncached | ForEach-Object { [regex]::Escape("$_") }) -join '|'))\.json$"
}

function conda_install([string]$Environment) {
    Enter-EnvironmentWork $Environment
    Invoke-Conda $Environment (@('install') + $args)
}

function conda_reinstall([string]$Environment) {
    Enter-EnvironmentWork $Environment
    $builds = @($args) -replace '=', '-'
    Remove-Builds $Environment $builds
    Invoke-Conda $Environment (@('install', '--force-reinstall', '--no-deps') + $args) $builds
}

function conda_remove([string]$Environment) {
    Enter-EnvironmentWork $Environment
    Invoke-Conda $Environment (@('remove', '--force') + $args)
    Remove-Claims $Environment $args
}

function Set-Channels([string]$Prefix, [string]$Environment, [string]$List) {
    Invoke-Program "$Prefix\python.exe" '-I', '-c', $relabeller, $Environment, $List
}

# After the list come the builds that are damaged.
function conda_install_listed([string]$Environment, [string]$List) {
    Enter-EnvironmentWork $Environment
    Remove-Builds $Environment $args
    Invoke-Conda $Environment ('install', '--offline', '--force-reinstall', '--file', $List) $args $List
}
